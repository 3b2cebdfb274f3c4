// An import spread over Spark's executors, as the steps that hbulk_spark.py runs. Each reads frames
// and writes frames, and has the same options. Most start by reading the plan.
#pragma once

#include "hbulk/file.h"
#include "hbulk/import.h"
#include "hbulk/load.h"
#include "records/column_batches.h"

namespace hbulk::spark {

struct Step {
  ImportOptions options;  // Without a table, it only builds.
  size_t partition = 0;   // On executors: which of the query's partitions this is,
  size_t partitions = 1;  // and how many there are.
  // Each batch of rows has a second frame, of i64s, which stand for input order.
  bool ordered = false;
  InputStream& in;
  OutputStream& out;
  TableText table;  // For ReadFile.
};

// What can be checked of the options before Spark has started.
Status CheckOrder(const BuildOptions& options, bool ordered);
Status CheckHasTarget(const ImportOptions& options);

// For a text table of a Hive script, which hbulk reads so that every route judges it alike.
// ListFiles runs on the driver: it reads paths, and writes for each file its path and then, as
// Prepare does, a plan, which only says how to reach the file. ReadFile runs on executors: it reads
// such a plan, the file's name and where the file is here, and writes batches as WriteColumnBatches
// does, the frame "end", and a report.
Status ListFiles(const Step& step);
Status ReadFile(const Step& step);

// On the driver. Prepare reads the query's schema, and checks all that can be checked. ChooseSplits
// reads the samples. Both write the plan, and then the number of regions, or 0 while that needs a
// sample.
Status Prepare(const Step& step);
Status ChooseSplits(const Step& step);

// On executors. Sample reads rows, and writes a sample of their keys.
Status Sample(const Step& step);
// Reads rows, and writes parcels, each of which starts with its region as a u32.
Status Route(const Step& step);
// Reads all the parcels of some regions, writes their files to a directory that no other attempt
// uses, and writes a report.
Status BuildRegions(const Step& step);

// On the driver. Reads a report for each partition, of the attempts that Spark counted, commits
// their files and no others, and loads them.
Result<ImportSummary> Finish(const Step& step);
// Removes what attempts have left.
Status CleanUp(const Step& step);

}  // namespace hbulk::spark
