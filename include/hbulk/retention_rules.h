#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace hbulk {

enum class KeepDeleted : uint8_t {
  kFalse,
  kTrue,
  kTtl,  // Until the marker has expired.
};

// A family's settings for versions, expiry and deletes. The defaults keep every version and marker.
struct RetentionRules {
  uint32_t max_versions = UINT32_MAX;
  uint32_t min_versions = 0;  // This many outlive the TTL.
  std::optional<int64_t> ttl_seconds;
  KeepDeleted keep_deleted = KeepDeleted::kFalse;
  bool expire_by_tags = false;  // Whether a cell's own TTL counts.
  bool major = false;           // The cells are all that the store has, so markers can go.
};

// What becomes of a cell, and by which rule.
enum class Decision : uint8_t {
  kKept,
  kDuplicate,  // A newer file or edit has the same key.
  kDeleted,    // A marker masks it.
  kMarkerDropped,
  kTooManyVersions,
  kExpired,
};
inline constexpr size_t kDecisionCount = 6;

}  // namespace hbulk
