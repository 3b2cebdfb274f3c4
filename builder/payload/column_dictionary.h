#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "base/buffer.h"

namespace hbulk {

// Numbers the first few thousand columns of a job, so that a packed cell need not spell its column.
// The numbers can depend on the order in which threads ran. Thread-safe.
class ColumnDictionary {
 public:
  static constexpr size_t kCapacity = 4096;
  static constexpr size_t kMaxQualifier = 128;

  struct Column {
    std::string_view family() const {
      return name.view().substr(1, name.size() - 1 - qualifier_size);
    }
    std::string_view qualifier() const { return name.view().substr(name.size() - qualifier_size); }

    Buffer name;  // As in a key: the family's size, the family and the qualifier.
    size_t qualifier_size;
    uint64_t qualifier_hash;
    uint16_t family_number;
  };

  // Returns the column's number, or nothing if the dictionary is full.
  std::optional<uint16_t> Add(uint16_t family_number, std::string_view family,
                              std::string_view qualifier);

  // Requires a number that Add has returned.
  const Column& operator[](size_t number) const { return *columns_[number]; }

 private:
  std::mutex mutex_;
  std::unordered_map<std::string_view, uint16_t> numbers_;
  std::array<std::unique_ptr<const Column>, kCapacity> columns_;
};

}  // namespace hbulk
