// The rows of a Spark query, as typed columns. Spark either sends them, or leaves it to hbulk to
// read the query's Parquet files.
#pragma once

#include "io/file_system.h"
#include "records/record_source.h"

namespace hbulk {

// The values of the --order-by column in the latest batch. A time is in microseconds.
struct RowOrder {
  uint64_t first_row = 0;
  std::vector<int64_t> places;
};

struct SparkQuery {
  std::string schema;    // In the syntax of --schema.
  std::string order_by;  // Empty, or the name of a column.
  size_t memory = 0;     // For Arrow's buffers.
};

// Parquet files that hold a query's rows, or some of them.
struct QueryFiles {
  std::vector<std::string> columns;  // For each of the query's columns, its name in the files.
  std::vector<std::string> paths;
};

// Checks the query's columns, and returns the mapping that its source would apply.
Result<Mapping> MappingOfQuery(const SourceSettings& settings, const SparkQuery& query);

// Reads frames that each hold one record batch, as a message of Arrow's stream format. `name`
// stands for the stream in messages. `in` and `order` must outlive the source.
Result<std::unique_ptr<RecordSource>> OpenQueryBatches(SourceSettings settings,
                                                       const SparkQuery& query, std::string name,
                                                       InputStream& in, RowOrder& order);

// Returns the size of each file. Fails unless hbulk would read from every file the values that
// Spark reads.
Result<std::vector<uint64_t>> CheckQueryFiles(const SparkQuery& query,
                                              const FileSystem& file_system,
                                              const QueryFiles& files);

// `file_system` and `order` must outlive the source.
Result<std::unique_ptr<RecordSource>> OpenQueryFiles(SourceSettings settings,
                                                     const SparkQuery& query,
                                                     const FileSystem& file_system,
                                                     QueryFiles files, RowOrder& order);

}  // namespace hbulk
