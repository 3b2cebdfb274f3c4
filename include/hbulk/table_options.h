#pragma once

#include <cstdint>
#include <optional>

namespace hbulk {

// For every family of a table that hbulk creates. The defaults are HBase's: one version, kept for
// ever.
struct NewTableOptions {
  std::optional<uint32_t> versions;
  std::optional<uint32_t> ttl_seconds;
};

}  // namespace hbulk
