#pragma once

#include <cstdlib>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/bytes.h"

namespace hbulk {

// A growable array of plain values that, unlike std::vector, leaves new elements unwritten and is
// padded (see kPadding) once it has any room. Growing invalidates pointers into it.
template <typename T>
class Array {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Array() = default;
  Array(Array&& other) noexcept { Swap(other); }
  Array& operator=(Array&& other) noexcept {
    Swap(other);
    return *this;
  }
  ~Array() { std::free(data_); }

  T* data() { return data_; }
  const T* data() const { return data_; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t i) { return data_[i]; }
  const T& operator[](size_t i) const { return data_[i]; }

  // Makes room for `count` more elements and returns where they go. SetEnd then counts them in.
  T* Room(size_t count) {
    if (size_ + count >= capacity_) [[unlikely]] {
      Grow(size_ + count + 1);
    }
    return data_ + size_;
  }
  void SetEnd(const T* end) { size_ = end - data_; }

  // Adds `count` unwritten elements and returns the first.
  T* Extend(size_t count) {
    T* first = Room(count);
    size_ += count;
    return first;
  }
  void Push(const T& value) { *Extend(1) = value; }
  void Append(std::span<const T> values) {
    std::copy(values.begin(), values.end(), Extend(values.size()));
  }
  T* Resize(size_t size) {
    size_ = 0;
    return Extend(size);
  }

  void Clear() { size_ = 0; }

  // Clears, and frees the memory if it has grown past `bytes`, so that one huge record does not
  // leave a huge buffer in every slot it passes through.
  void ClearAndTrim(size_t bytes) {
    if (capacity_ * sizeof(T) > bytes) *this = Array();
    size_ = 0;
  }

  void Swap(Array& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  [[gnu::noinline]] void Grow(size_t at_least) {
    const size_t capacity = std::max(at_least, capacity_ + capacity_ / 2);
    void* grown = std::realloc(static_cast<void*>(data_), capacity * sizeof(T) + kPadding);
    if (grown == nullptr) throw std::bad_alloc();
    data_ = static_cast<T*>(grown);
    capacity_ = capacity;
  }

  T* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

// Padded bytes.
class Buffer : public Array<char> {
 public:
  std::string_view view() const { return {data(), size()}; }

  void Append(std::string_view bytes) { PutBytes(Extend(bytes.size()), bytes); }
  void Assign(std::string_view bytes) { PutBytes(Resize(bytes.size()), bytes); }

  template <std::integral T>
  void AppendBig(std::integral auto value) {
    PutBig<T>(Extend(sizeof(T)), value);
  }
  void AppendVarint(uint64_t value) { SetEnd(PutVarint(Room(kMaxVarintSize), value)); }
  void AppendVlong(uint64_t value) { SetEnd(PutVlong(Room(kMaxVarintSize), value)); }
};

}  // namespace hbulk
