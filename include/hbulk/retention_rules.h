#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace hbulk {

// HBase's KEEP_DELETED_CELLS.
enum class KeepDeleted : uint8_t {
  kFalse,
  kTrue,
  kTtl,  // Deleted cells are kept until their delete marker expires.
};

// A family's settings for versions, expiry and deletes. The defaults keep every version and marker.
struct RetentionRules {
  uint32_t max_versions = UINT32_MAX;
  uint32_t min_versions = 0;  // This many versions are kept even past the TTL.
  std::optional<int64_t> ttl_seconds;
  KeepDeleted keep_deleted = KeepDeleted::kFalse;
  bool expire_by_tags = false;  // Whether per-cell TTL tags apply.
  bool major = false;           // A major compaction, which may drop delete markers.
};

// What becomes of a cell, and by which rule.
enum class Decision : uint8_t {
  kKept,
  kDuplicate,  // A newer file or edit has the same key.
  kDeleted,    // A delete marker masks the cell.
  kMarkerDropped,
  kTooManyVersions,
  kExpired,
};
inline constexpr size_t kDecisionCount = 6;

}  // namespace hbulk
