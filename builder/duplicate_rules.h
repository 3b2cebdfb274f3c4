#pragma once

#include <functional>
#include <string>

#include "builder/payload/payload_codec.h"
#include "hbulk/output.h"

namespace hbulk {

// Says where the record at a position came from, for messages.
using Locator = std::function<std::string(uint64_t position)>;

// Decides between the cells of one row that have equal keys. `format` and `locate` must outlive it.
struct DuplicateRules {
  // Lower for the cell that the policy prefers.
  uint64_t Rank(const RowCell& cell) const {
    return duplicates == Duplicates::kLast ? Record::kMaxPosition - cell.position : cell.position;
  }

  // Replaces `cells` with the cells of `records`, which are one or more records of one row. Leaves
  // out some cells that are sure to lose to a duplicate, and returns how many of the cells left out
  // had `counts_as_record`.
  uint64_t UnpackContenders(std::span<const Record> records, std::vector<RowCell>& cells) const;

  const PayloadCodec* format;
  Duplicates duplicates;
  const Locator* locate;
};

}  // namespace hbulk
