#pragma once

#include <functional>
#include <optional>
#include <string>

#include "builder/duplicate_rules.h"

namespace hbulk {

// Settles, within one row, between records that delete and records that put at the same timestamp.
// In HBase the marker would always win. Here a Put that loses is dropped, and a marker that loses
// moves one millisecond back, where it still masks all that is older.
class PutDeleteResolver {
 public:
  using Sink = std::function<Status(const RowCell&)>;

  // `keep` gets the cells that remain, in any order. `row` must outlive the arbiter.
  PutDeleteResolver(std::string_view row, const DuplicateRules& policy, Sink keep)
      : row_(row), policy_(policy), keep_(std::move(keep)) {}

  // Cells must come in the order of these keys, and then of their ranks.
  static size_t MaxKeySize(const RowCell& cell) { return 10 + cell.qualifier.size(); }
  static char* PutKey(char* to, const RowCell& cell);

  Status Add(const RowCell& cell);
  // Returns how many records have lost their first cell.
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

  // Of the cells with one family and timestamp:
  std::pair<uint16_t, int64_t> group_{0, -1};
  std::optional<RowCell> family_marker_;
  bool any_put_kept_ = false;

  // Of those with one qualifier too, by position:
  std::string qualifier_;
  std::optional<uint64_t> column_marker_;
  std::optional<uint64_t> kept_put_;
};

}  // namespace hbulk
