#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hbulk/retention_rules.h"
#include "hbulk/status.h"
#include "hfile/key.h"

namespace hbulk {

// HBase's rules for which cells outlive a compaction, and so for which a read shows. Pure: it sees
// nothing but the cells passed to it. A copy can carry on where the original stands.
class Retention {
 public:
  // `earliest_put` is a timestamp that no Put among the cells precedes.
  Retention(const RetentionRules& rules, int64_t now, int64_t earliest_put);

  // A read shows what a major compaction would keep, but for deleted cells and further versions.
  static Retention ForReading(RetentionRules family, uint32_t versions, int64_t now);

  // Drops nothing but the losers among equal keys.
  static Retention ForDuplicates();

  // Fails if a cell with these tags is under other rules, which hbulk lacks.
  Status CheckTags(std::string_view tags) const;

  // Cells must come in HBase's order, and among equal keys the winner first. Each key must stay
  // valid until the next call, or until Detach.
  Decision Decide(Key key, std::string_view tags) {
    // Most cells are the first of their column, and a Put with nothing against it.
    if (!previous_.empty() && key.type() == CellType::kPut && tags.empty() &&
        !has_family_markers_ && !IsExpired(key.timestamp()) &&
        !EqualPadded(Key(previous_).column(), key.column())) [[likely]] {
      previous_ = key.bytes();
      column_ = {.versions = 1, .last_kept = std::pair(key.timestamp(), CellType::kPut)};
      return Decision::kKept;
    }
    return JudgeInFull(key, tags);
  }

  // Lets go of the last key passed to Judge.
  void Detach();

 private:
  struct Column {
    std::optional<int64_t> deleted_through;
    std::optional<int64_t> deleted_version;
    uint32_t versions = 0;
    std::optional<std::pair<int64_t, CellType>> last_kept;
    std::optional<Decision> fate_of_rest;
  };

  void Enter(Key key);
  Decision JudgeInFull(Key key, std::string_view tags);
  Decision JudgeMarker(Key key);
  Decision CountVersion(Key key);
  Decision EndColumn(Key key, Decision decision);
  bool IsExpired(int64_t timestamp) const { return timestamp < oldest_unexpired_; }

  RetentionRules rules_;
  int64_t now_;
  int64_t earliest_put_;
  int64_t oldest_unexpired_;

  std::string_view previous_;  // Empty before the first key and after Detach.
  std::string detached_;       // Then this holds the previous key, and padding.
  bool takes_any_tags_ = false;
  bool has_family_markers_ = false;
  std::optional<int64_t> family_deleted_through_;
  std::vector<int64_t> family_deleted_versions_;  // Descending.
  Column column_;
};

}  // namespace hbulk
