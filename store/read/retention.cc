#include "store/read/retention.h"

#include <algorithm>

#include "base/errors.h"

namespace hbulk {
namespace {

bool OwnTtlHasPassed(int64_t timestamp, std::string_view tags, int64_t now) {
  while (const std::optional<Tag> tag = TakeTag(tags)) {
    if (tag->type != Tag::kTimeToLive) continue;
    int64_t expiry = 0;
    return tag->value.size() == sizeof(int64_t) &&
           !__builtin_add_overflow(timestamp, LoadBig<int64_t>(tag->value.data()), &expiry) &&
           expiry < now;
  }
  return false;
}

}  // namespace

Retention::Retention(const RetentionRules& rules, int64_t now, int64_t earliest_put)
    : rules_(rules),
      now_(now),
      earliest_put_(earliest_put),
      oldest_unexpired_(rules.ttl_seconds ? now - *rules.ttl_seconds * 1000 : INT64_MIN) {}

Retention Retention::ForReading(RetentionRules family, uint32_t versions, int64_t now,
                                bool shows_markers) {
  family.max_versions = std::min(family.max_versions, versions);
  family.keep_deleted = KeepDeleted::kFalse;
  family.expire_by_tags = true;
  family.major = !shows_markers;
  return {family, now, 0};
}

Retention Retention::ForDuplicates() {
  Retention retention({.keep_deleted = KeepDeleted::kTrue}, 0, 0);
  retention.takes_any_tags_ = true;
  return retention;
}

Status Retention::CheckTags(std::string_view tags, Decision decision) const {
  while (const std::optional<Tag> tag = takes_any_tags_ ? std::nullopt : TakeTag(tags)) {
    if (tag->type == Tag::kVisibility) {
      return UnsupportedError(
          "the file has visibility labels, whose rules hbulk lacks; leave it to HBase, or look "
          "with `scan --raw`");
    }
    if (tag->type == Tag::kMobReference && decision == Decision::kKept) {
      return InputError(
          "the file has MOB references to a value that was not found; read a snapshot, or the "
          "table's directory with HBase's mobdir/ and archive/ beside data/");
    }
  }
  return {};
}

void Retention::Detach() {
  if (previous_.empty()) return;
  detached_.assign(std::exchange(previous_, {})).append(kPadding, '\0');
}

// Resets the column's state if `key` starts a new column, and forgets the family markers if it
// starts a new row or family.
void Retention::Enter(Key key) {
  std::string_view before = std::exchange(previous_, key.bytes());
  if (before.empty()) [[unlikely]] {
    if (detached_.empty()) return;
    before = {detached_.data(), detached_.size() - kPadding};
  }
  const Key previous(before);
  if (EqualPadded(previous.column(), key.column())) return;
  column_ = {};
  if (has_family_markers_ &&
      !(EqualPadded(previous.row(), key.row()) && EqualPadded(previous.family(), key.family()))) {
    has_family_markers_ = false;
    family_deleted_through_.reset();
    family_deleted_versions_.clear();
  }
}

Decision Retention::DecideInFull(Key key, std::string_view tags) {
  Enter(key);
  const int64_t timestamp = key.timestamp();
  const bool is_put = key.type() == CellType::kPut;
  if (column_.decision_for_rest)
    return is_put ? *column_.decision_for_rest : Decision::kMarkerDropped;
  if (rules_.min_versions == 0 && IsExpired(timestamp)) return EndColumn(key, Decision::kExpired);
  if (!tags.empty() && rules_.expire_by_tags && OwnTtlHasPassed(timestamp, tags, now_)) {
    return Decision::kExpired;
  }
  if (column_.last_kept == std::pair(timestamp, key.type())) return Decision::kDuplicate;
  if (!is_put) return DecideMarker(key);
  if (timestamp <= family_deleted_through_) return EndColumn(key, Decision::kDeleted);
  if (std::ranges::binary_search(family_deleted_versions_, timestamp, std::greater())) {
    return Decision::kDeleted;
  }
  if (timestamp <= column_.deleted_through) return EndColumn(key, Decision::kDeleted);
  if (timestamp == column_.deleted_version) return Decision::kDeleted;
  return CountVersion(key);
}

Decision Retention::DecideMarker(Key key) {
  const int64_t timestamp = key.timestamp();
  const bool masks = rules_.keep_deleted == KeepDeleted::kFalse ||
                     (rules_.keep_deleted == KeepDeleted::kTtl && IsExpired(timestamp));
  has_family_markers_ |= masks && IsFamilyMarker(key.type());
  // Timestamps descend, so the first marker of each kind reaches furthest.
  if (masks && key.type() == CellType::kDeleteFamily) {
    family_deleted_through_ = std::max(family_deleted_through_.value_or(timestamp), timestamp);
  } else if (masks && key.type() == CellType::kDeleteFamilyVersion) {
    family_deleted_versions_.push_back(timestamp);
  } else if (masks && key.type() == CellType::kDeleteColumn) {
    column_.deleted_through = column_.deleted_through.value_or(timestamp);
  } else if (masks) {
    column_.deleted_version = timestamp;
  }
  if (!rules_.major) {
    column_.last_kept = {timestamp, key.type()};
    return Decision::kKept;
  }
  if (masks) return Decision::kMarkerDropped;
  if (timestamp < earliest_put_) return EndColumn(key, Decision::kMarkerDropped);
  return CountVersion(key) == Decision::kKept ? Decision::kKept : Decision::kMarkerDropped;
}

Decision Retention::CountVersion(Key key) {
  if (key.type() == CellType::kPut) ++column_.versions;
  if (column_.versions > rules_.max_versions) return EndColumn(key, Decision::kTooManyVersions);
  if (column_.versions > rules_.min_versions && IsExpired(key.timestamp())) {
    return EndColumn(key, Decision::kExpired);
  }
  column_.last_kept = {key.timestamp(), key.type()};
  return Decision::kKept;
}

// Drops the rest of the column: each older Put gets `decision` too. The column with the empty
// qualifier is exempt, because family markers may still follow in it.
Decision Retention::EndColumn(Key key, Decision decision) {
  if (!key.qualifier().empty()) column_.decision_for_rest = decision;
  return decision;
}

}  // namespace hbulk
