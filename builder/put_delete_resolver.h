#pragma once

#include <functional>
#include <optional>
#include <string>

#include "builder/duplicate_rules.h"

namespace hbulk {

// Decides between a Put and a delete marker that have the same row and timestamp. In HBase the
// marker would always win; here input order decides. A Put that loses is dropped. A marker that
// loses moves one millisecond back, where it still masks every older cell.
class PutDeleteResolver {
 public:
  using Sink = std::function<Status(const RowCell&)>;

  // `keep` gets the cells that remain, in any order. `row` must outlive the resolver.
  PutDeleteResolver(std::string_view row, const DuplicateRules& policy, Sink keep)
      : row_(row), policy_(policy), keep_(std::move(keep)) {}

  // Add must get the cells sorted by the key that PutKey writes, and then by DuplicateRules::Rank.
  static size_t MaxKeySize(const RowCell& cell) { return 10 + cell.qualifier.size(); }
  static char* PutKey(char* to, const RowCell& cell);

  Status Add(const RowCell& cell);
  // Returns how many of the dropped cells had `counts_as_record`.
  Result<uint64_t> Finish();

 private:
  Status EndTimestamp();
  Status KeepMarker(RowCell marker, bool lost);
  Status Drop(const RowCell& cell);
  Status Conflict(const RowCell& cell, uint64_t put, uint64_t marker) const;

  std::string_view row_;
  DuplicateRules policy_;
  Sink keep_;
  uint64_t merged_records_ = 0;

  // The state for the current family and timestamp.
  std::pair<uint16_t, int64_t> group_{0, -1};
  std::optional<RowCell> family_marker_;
  bool any_put_kept_ = false;

  // The state for the current qualifier within that group. The numbers are input positions.
  std::string qualifier_;
  std::optional<uint64_t> column_marker_;
  std::optional<uint64_t> kept_put_;
};

}  // namespace hbulk
