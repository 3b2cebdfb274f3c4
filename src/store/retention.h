#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hbulk/hfile/key.h"
#include "hbulk/store/retention_rules.h"

namespace hbulk {

// HBase's rules for which cells outlive a compaction, and so for which a read shows. Pure: it sees
// nothing but the cells passed to it. A copy can carry on where the original stands.
class Retention {
 public:
  // `earliest_put` is a timestamp that no Put among the cells precedes.
  Retention(const RetentionRules& rules, int64_t now, int64_t earliest_put);

  // A read shows what a major compaction would keep.
  static Retention ForReading(uint32_t versions, int64_t now) {
    return {{.max_versions = versions, .expire_by_tags = true, .major = true}, now, 0};
  }

  // Drops nothing but the losers among equal keys.
  static Retention ForDuplicates() { return {{.keep_deleted = KeepDeleted::kTrue}, 0, 0}; }

  // Cells must come in HBase's order, and among equal keys the winner first. Each key must stay
  // valid until the next call, or until Detach.
  Fate Judge(Key key, std::string_view tags);

  // Lets go of the last key passed to Judge.
  void Detach();

 private:
  struct Column {
    std::optional<int64_t> deleted_through;
    std::optional<int64_t> deleted_version;
    uint32_t versions = 0;
    std::optional<std::pair<int64_t, CellType>> last_kept;
    std::optional<Fate> fate_of_rest;
  };

  void Enter(Key key);
  Fate JudgeMarker(Key key);
  Fate CountVersion(Key key);
  Fate EndColumn(Key key, Fate fate);
  bool IsExpired(int64_t timestamp) const { return timestamp < oldest_unexpired_; }

  RetentionRules rules_;
  int64_t now_;
  int64_t earliest_put_;
  int64_t oldest_unexpired_;

  std::string_view previous_;  // Empty before the first key and after Detach.
  std::string detached_;       // Then this holds the previous key, and padding.
  std::optional<int64_t> family_deleted_through_;
  std::vector<int64_t> family_deleted_versions_;  // Descending.
  Column column_;
};

}  // namespace hbulk
