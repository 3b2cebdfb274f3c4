#pragma once

#include <optional>

#include "hbase/cluster.h"
#include "hbulk/load.h"
#include "loader/load_sources.h"

namespace hbulk {

// Makes a table ready for sources of which none has been loaded yet, and notes in the summary what
// it chose. A dry run makes the same checks, and changes nothing. The arguments must outlive it.
class TableSetup {
 public:
  TableSetup(const Cluster& cluster, const LoadOptions& options, const LoadSources& sources,
             LoadSummary& summary)
      : cluster_(cluster), options_(options), sources_(sources), summary_(summary) {}

  // Creates a table with the sources' families and regions. If it is to take the place of the table
  // `replaced`, it gets that table's settings. A dry run returns no descriptor.
  Result<std::optional<TableDescriptor>> Create(const TableName& name,
                                                const std::optional<TableDescriptor>& replaced);

  // The split keys that Create would give the table.
  Result<std::vector<std::string>> ChooseSplits(const std::optional<TableDescriptor>& replaced);

  // Checks that the table suits the sources, and adds the families of --add-families.
  Status Check(TableDescriptor& table);

 private:
  Result<TableDescriptor> DescribeNewTable(const TableName& name);
  Result<TableDescriptor> DescribeCopy(TableDescriptor table);
  Result<TableDescriptor> DescribeReplacement(TableDescriptor table);
  Status CheckSuitsSources(const TableDescriptor& table);
  Status CheckVersions(const TableDescriptor& table);

  const Cluster& cluster_;
  const LoadOptions& options_;
  const LoadSources& sources_;
  LoadSummary& summary_;
};

}  // namespace hbulk
