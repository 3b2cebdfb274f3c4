#pragma once

#include <span>
#include <string>
#include <vector>

#include "hbase/catalog.h"
#include "hbulk/resources.h"
#include "store/read/store_file.h"

namespace hbulk {

// A sample of the cells that a load should make visible, and of its deletes, to look for in the
// table afterwards.
class ReadBack {
 public:
  // Takes rows from all over the files. Leaves out a Put that a delete marker or a newer version in
  // the files hides.
  static Result<ReadBack> Sample(std::span<const StoreFile> files, Resources resources);

  // Returns the number of cells checked. Fails if a Put does not show, or a deleted cell does.
  Result<uint64_t> Check(Catalog& catalog, const TableName& table) const;

 private:
  struct Expected {
    std::string row;
    std::string family;
    std::string qualifier;
    int64_t timestamp;
    CellType type;
    uint64_t value_hash = 0;
    int64_t newest_put = 0;  // For a marker: the newest Put that the files have in its columns.

    // Whether this marker's family or column includes the cell, whatever the timestamps.
    bool Covers(const Cell& cell) const;
  };

  Status SamplePuts(std::span<const StoreFile> files, const std::string& row,
                    const Resources& resources);
  Status SampleMarkers(std::span<const StoreFile> files, const std::string& row,
                       const Resources& resources);
  static Status CheckPut(Catalog& catalog, const TableName& table, const Expected& wanted);
  static Status CheckMarker(Catalog& catalog, const TableName& table, const Expected& marker);

  std::vector<Expected> cells_;
};

}  // namespace hbulk
