// Creates a table, or reads a table's split keys.
#pragma once

#include <string>
#include <vector>

#include "hbulk/cluster_options.h"
#include "hbulk/status.h"
#include "hbulk/store_options.h"
#include "hbulk/table_options.h"

namespace hbulk {

struct CreateTableOptions {
  std::string table;
  ClusterOptions cluster;
  std::vector<std::string> families;
  std::vector<std::string> splits;
  FileSettings files;
  NewTableOptions new_table;
  std::string mapping;  // From a BuildSummary, for the table to remember. May be empty.
};

// Also creates the namespace. Fails if the table exists.
Status CreateTable(const CreateTableOptions& options);

// Returns the start key of each of the table's regions but the first.
Result<std::vector<std::string>> TableSplits(const std::string& table,
                                             const ClusterOptions& cluster);

}  // namespace hbulk
