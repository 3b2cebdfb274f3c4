#pragma once

#include <memory>
#include <memory_resource>

#include "records/value/value.h"

namespace hbulk {

// Owns what the values of one record view. Nothing moves until Clear, and a record of the usual
// size allocates nothing.
class ValueArena {
 public:
  void Clear() {
    memory_.release();
    next_ = end_ = nullptr;
  }

  // To add text in place: write up to `size` bytes at TextRoom, and pass their end to EndText. The
  // text is padded.
  char* TextRoom(size_t size) {
    if (size >= static_cast<size_t>(end_ - next_)) [[unlikely]] {
      const size_t room = std::max(size + 1, kUsualSize / 4);
      next_ = static_cast<char*>(memory_.allocate(room + kPadding, 1));
      end_ = next_ + room;
    }
    return next_;
  }
  Value EndText(char* end) { return Value::Text({std::exchange(next_, end), end}); }

  Value CopyText(std::string_view text) { return EndText(PutBytes(TextRoom(text.size()), text)); }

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
  char* next_ = nullptr;
  char* end_ = nullptr;
};

}  // namespace hbulk
