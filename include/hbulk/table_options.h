#pragma once

#include <cstdint>
#include <optional>

namespace hbulk {

// Settings for every family of a table that hbulk creates. The defaults are HBase's: one version,
// kept for ever. Without `versions`, a load that creates a table keeps as many as its files have.
struct NewTableOptions {
  std::optional<uint32_t> versions;
  std::optional<uint32_t> ttl_seconds;
};

}  // namespace hbulk
