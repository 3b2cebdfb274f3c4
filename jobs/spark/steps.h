// The steps of an import on Spark, which hbulk_spark.py runs. Each step reads frames and writes
// frames, and all get the same options. Most start by reading the plan.
#pragma once

#include "hbulk/file.h"
#include "hbulk/import.h"
#include "hbulk/load.h"
#include "records/spark/pickled_table.h"

namespace hbulk::spark {

struct Step {
  bool ordered() const { return !order_by.empty(); }

  ImportOptions options;  // Without a table, the job only builds.
  size_t partition = 0;   // On executors, the index of this task's partition.
  size_t partitions = 1;  // The number of partitions; for Finish, the number of reports.
  std::string order_by;
  InputStream& in;
  OutputStream& out;
  TableText table;  // For ReadFile.
};

// These checks of the options run before Spark starts.
Status CheckOrder(const BuildOptions& options, bool ordered);
Status CheckHasTarget(const ImportOptions& options);

// These run on the driver. Grant reads a path, and writes the Access that executors need to its
// file system. Release reads that Access, and ends it.
Status Grant(const Step& step);
Status Release(const Step& step);

// These two steps read a Hive script's text table, so that hbulk parses it in the same way with and
// without Spark. ListFiles runs on the driver. It reads a path, and writes the path of each file.
// ReadFile runs on executors. It reads an Access, the file's name for messages, and the file's path
// on the executor. It writes batches as WritePickledTable does, then the frame "end", then a
// report.
Status ListFiles(const Step& step);
Status ReadFile(const Step& step);

// These run on the driver. Prepare reads the query's schema and checks the job. ChooseSplits reads
// the samples. Both write the plan.
Status Prepare(const Step& step);
Status ChooseSplits(const Step& step);
// Reads the query's Parquet files as ReadQueryFiles does. Writes the size of each, or fails if
// Spark must read them.
Status CheckFiles(const Step& step);

// The next three run on executors, and read an Access after the plan. To read rows, a step reads
// the query's files as ReadQueryFiles does, or if there are none the batches that follow.
//
// Sample reads rows, and writes a sample of their keys.
Status Sample(const Step& step);
// Reads rows, and writes parcels, each of which starts with its region as a u32.
Status Route(const Step& step);
// Reads all the parcels of some regions, writes their files to a directory that no other attempt
// uses, and writes a report.
Status BuildRegions(const Step& step);

// Runs on the driver. Reads the reports of the task attempts that Spark accepted, commits only the
// files of those attempts, and loads them.
Result<ImportSummary> Finish(const Step& step);
// Removes the workspace, with any files that task attempts have left there.
Status CleanUp(const Step& step);

}  // namespace hbulk::spark
