#pragma once

#include <memory>
#include <string>
#include <vector>

#include "hbulk/base/buffer.h"
#include "hbulk/base/status.h"
#include "hbulk/input/options.h"
#include "hbulk/input/schema.h"

namespace hbulk {

// A connection to a database that runs one query, in UTC, and commits nothing. No
// error shows the password. Not thread-safe.
class OdbcQuery {
 public:
  static constexpr uint32_t kNull = UINT32_MAX;

  static Result<std::unique_ptr<OdbcQuery>> Connect(const SqlOptions& options);
  virtual ~OdbcQuery() = default;

  // The names of the table's key columns, in order. Call before Run.
  virtual Result<std::vector<std::string>> PrimaryKey(const std::string& schema,
                                                      const std::string& table) = 0;

  // Returns the result's columns. A type that Hive lacks counts as a string.
  virtual Result<std::vector<Type>> Run(const std::string& query) = 0;
  // Appends the next row's values, as text or raw bytes, and their sizes, or returns false at the
  // end. A value over `max_size` may be cut short, but stays over it.
  virtual Result<bool> Fetch(size_t max_size, Buffer& values, Array<uint32_t>& sizes) = 0;
};

}  // namespace hbulk
