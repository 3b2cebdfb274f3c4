#pragma once

#include <span>
#include <string>
#include <vector>

#include "hbulk/cluster/catalog.h"
#include "hbulk/store/store_file.h"

namespace hbulk {

// A sample of the cells that a load should make visible, to look for in the table afterwards.
class ReadBack {
 public:
  // Takes rows from all over the files. Cells that the files themselves hide or outdate are left
  // out.
  static Result<ReadBack> Sample(std::span<const StoreFile> files);

  // Returns the number of cells found. Fails if any is missing, or a newer one hides it.
  Result<uint64_t> Check(Catalog& catalog, const TableName& table) const;

 private:
  struct Expected {
    std::string row;
    std::string family;
    std::string qualifier;
    int64_t timestamp;
    uint64_t value_hash;
  };

  Status SampleRow(std::span<const StoreFile> files, const std::string& row);

  std::vector<Expected> cells_;
};

}  // namespace hbulk
