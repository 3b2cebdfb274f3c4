#pragma once

#include <memory>
#include <memory_resource>

#include "records/value/value.h"

namespace hbulk {

// Owns what the values of one record view. Nothing moves until Clear, and a record of the usual
// size allocates nothing.
class ValueArena {
 public:
  void Clear() { memory_.release(); }

  Value CopyText(std::string_view text) {
    char* copy = static_cast<char*>(memory_.allocate(text.size() + 1, 1));
    return Value::Text({copy, PutBytes(copy, text)});
  }

  // Returns `count` nulls.
  std::span<Value> NewMembers(size_t count) {
    Value* first = std::pmr::polymorphic_allocator<Value>(&memory_).allocate(count);
    std::uninitialized_value_construct_n(first, count);
    return {first, count};
  }

 private:
  static constexpr size_t kUsualSize = 32 * kKiB;

  std::unique_ptr<char[]> first_block_ = std::make_unique_for_overwrite<char[]>(kUsualSize);
  std::pmr::monotonic_buffer_resource memory_{first_block_.get(), kUsualSize};
};

}  // namespace hbulk
