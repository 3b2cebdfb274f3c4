#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hbulk/retention_rules.h"
#include "hbulk/status.h"
#include "hfile/key.h"

namespace hbulk {

// HBase's rules for which cells a compaction keeps and which cells a read returns. It depends only
// on the cells passed to it, and a copy can continue from where the original stands.
class Retention {
 public:
  // `earliest_put` is a timestamp that no Put among the cells precedes.
  Retention(const RetentionRules& rules, int64_t now, int64_t earliest_put);

  // A read returns what a major compaction would keep, except that it never returns deleted cells
  // and returns at most `versions` versions. With `shows_markers`, the delete markers pass too.
  static Retention ForReading(RetentionRules family, uint32_t versions, int64_t now,
                              bool shows_markers = false);

  // Keeps the first of the cells that have equal keys, and drops nothing else.
  static Retention ForDuplicates();

  // Fails if a cell's `tags` hold a visibility label, whose rules hbulk lacks, or if the cell is
  // kept and is still a MOB reference, whose value was therefore not found.
  Status CheckTags(std::string_view tags, Decision decision) const;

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
    return DecideInFull(key, tags);
  }

  // Copies the last key passed to Decide, so that the caller may free it.
  void Detach();

 private:
  // What has been seen of the current column.
  struct Column {
    // The timestamps of the newest DeleteColumn marker and of the last Delete marker seen.
    std::optional<int64_t> deleted_through;
    std::optional<int64_t> deleted_version;
    uint32_t versions = 0;
    std::optional<std::pair<int64_t, CellType>> last_kept;
    // Once set, the Decision for every further Put in the column.
    std::optional<Decision> decision_for_rest;
  };

  void Enter(Key key);
  Decision DecideInFull(Key key, std::string_view tags);
  Decision DecideMarker(Key key);
  Decision CountVersion(Key key);
  Decision EndColumn(Key key, Decision decision);
  bool IsExpired(int64_t timestamp) const { return timestamp < oldest_unexpired_; }

  RetentionRules rules_;
  int64_t now_;
  int64_t earliest_put_;
  int64_t oldest_unexpired_;

  std::string_view previous_;  // Empty before the first key and after Detach.
  std::string detached_;       // After Detach, the previous key and padding.
  bool takes_any_tags_ = false;
  bool has_family_markers_ = false;
  std::optional<int64_t> family_deleted_through_;
  std::vector<int64_t> family_deleted_versions_;  // Descending.
  Column column_;
};

}  // namespace hbulk
