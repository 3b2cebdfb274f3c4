#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/byte_reader.h"

namespace hbulk {

// Expands the compressed tags of one block. A tag is either 0xFF | varint size | type and value,
// which also enters the dictionary, or the u16 slot of an earlier one. Slots fill from zero, and
// after that a new tag takes the slot that was used least recently.
class TagDictionary {
 public:
  // Returns `size` bytes of plain tags, valid until the next call, or fails `in`. The bytes that
  // `in` views must outlive the dictionary.
  std::string_view Expand(ByteReader& in, size_t size) {
    tags_.Resize(0);
    while (in.ok() && tags_.size() < size) {
      const std::string_view tag = Take(in);
      tags_.AppendBig<uint16_t>(tag.size());
      tags_.Append(tag);
    }
    if (tags_.size() != size) in.Fail();
    return tags_.view();
  }

 private:
  static constexpr size_t kSlots = 127;

  struct Slot {
    std::string_view tag;
    uint64_t last_use = 0;
  };

  std::string_view Take(ByteReader& in) {
    const auto first = in.Big<uint8_t>();
    if (first == 0xFF) {
      Slot& slot = slots_.size() < kSlots ? slots_.emplace_back()
                                          : *std::ranges::min_element(slots_, {}, &Slot::last_use);
      slot = {in.Bytes(in.Varint()), ++clock_};
      return slot.tag;
    }
    const size_t index = first << 8 | in.Big<uint8_t>();
    if (index >= slots_.size()) {
      in.Fail();
      return {};
    }
    slots_[index].last_use = ++clock_;
    return slots_[index].tag;
  }

  std::vector<Slot> slots_;
  uint64_t clock_ = 0;
  Buffer tags_;
};

}  // namespace hbulk
