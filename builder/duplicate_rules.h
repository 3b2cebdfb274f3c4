#pragma once

#include <functional>
#include <string>

#include "hbulk/output.h"
#include "records/payload/payload_codec.h"

namespace hbulk {

// Says where the record at a position came from, for messages.
using Locator = std::function<std::string(uint64_t position)>;

// What decides between the cells of one row. Both pointers must outlive it.
struct DuplicateRules {
  // Lower for the cell that the policy prefers.
  uint64_t Rank(const RowCell& cell) const {
    return duplicates == Duplicates::kLast ? Record::kMaxPosition - cell.position : cell.position;
  }

  // Replaces `cells` with those of one or more records of a row, less some that are sure to lose.
  // Returns how many records have lost their first cell.
  uint64_t UnpackContenders(std::span<const Record> records, std::vector<RowCell>& cells) const;

  const PayloadCodec* format;
  Duplicates duplicates;
  const Locator* locate;
};

}  // namespace hbulk
