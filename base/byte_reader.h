#pragma once

#include <string_view>

#include "base/bytes.h"

namespace hbulk {

// Takes fields off the front of bytes that may be damaged. A read past the end yields zero or
// nothing and makes ok() false for good, so one check serves many reads.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  bool done() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  void Fail() {
    ok_ = false;
    rest_.remove_prefix(rest_.size());
  }

  std::string_view Bytes(uint64_t size) {
    if (size > rest_.size()) [[unlikely]] {
      Fail();
      return rest_;
    }
    const std::string_view bytes(rest_.data(), size);
    rest_.remove_prefix(size);
    return bytes;
  }

  template <std::integral T>
  T Big() {
    const std::string_view bytes = Bytes(sizeof(T));
    return bytes.empty() ? T{0} : LoadBig<T>(bytes.data());
  }

  // See PutVarint.
  uint64_t Varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint64_t byte = Big<uint8_t>();
      value |= (byte & 0x7F) << shift;
      if (byte < 0x80) [[likely]] {
        return value;
      }
    }
    Fail();
    return 0;
  }

  // See PutVlong. A negative value is a failure.
  uint64_t Vlong() {
    const auto first = Big<int8_t>();
    if (first >= 0) [[likely]] {
      return static_cast<uint8_t>(first);
    }
    if (first >= -112 || first < -120) Fail();
    uint64_t value = 0;
    for (const char byte : Bytes(-112 - first)) value = value << 8 | static_cast<uint8_t>(byte);
    return value;
  }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace hbulk
