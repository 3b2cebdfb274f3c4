// What the sorter sorts. Records are ordered by key, as unsigned bytes, and then by position. They
// have one layout in memory and in spill pages, with native integers:
//
//   u64 position << 24 | key size;  u32 payload size;  u32 weight;  key;  payload
#pragma once

#include <string_view>

#include "base/buffer.h"

namespace hbulk {

// A view of a record in padded memory.
class Record {
 public:
  static constexpr size_t kHeaderSize = 16;
  static constexpr int kKeySizeBits = 24;
  static constexpr size_t kMaxKeySize = (size_t{1} << kKeySizeBits) - 1;
  static constexpr uint64_t kMaxPosition = UINT64_MAX >> kKeySizeBits;

  Record() = default;
  explicit Record(const char* data) : data_(data) {}

  const char* data() const { return data_; }
  size_t size() const { return kHeaderSize + key().size() + payload_size(); }
  std::string_view bytes() const { return {data_, size()}; }

  std::string_view key() const {
    return {data_ + kHeaderSize, LoadUnaligned<uint64_t>(data_) & kMaxKeySize};
  }
  std::string_view payload() const { return {key().data() + key().size(), payload_size()}; }

  // The record's place in the input. Records with equal keys have different positions.
  uint64_t position() const { return LoadUnaligned<uint64_t>(data_) >> kKeySizeBits; }

  // The bytes of output that the record stands for; never zero.
  uint32_t weight() const { return LoadUnaligned<uint32_t>(data_ + 12); }

  // Sorted records lie scattered in their slice. This prefetches a record a little after
  // records[i]; the processor fetches the rest of a long record by itself. GCC drops a call that
  // only prefetches, unless it is inlined first.
  [[gnu::always_inline]] static void PrefetchAhead(std::span<const Record> records, size_t i,
                                                   size_t distance = 12) {
    const char* const ahead = records[std::min(i + distance, records.size() - 1)].data_;
    __builtin_prefetch(ahead);
    __builtin_prefetch(ahead + 64);
    __builtin_prefetch(ahead + 128);
  }

 private:
  size_t payload_size() const { return LoadUnaligned<uint32_t>(data_ + 8); }

  const char* data_;
};

inline bool operator<(Record a, Record b) {
  const int order = ComparePadded(a.key(), b.key());
  return order != 0 ? order < 0 : a.position() < b.position();
}

// Owns records laid end to end, up to 4 GiB of them. Adding invalidates views.
class RecordBuffer {
 public:
  size_t size() const { return offsets_.size(); }
  bool empty() const { return offsets_.empty(); }
  std::string_view bytes() const { return bytes_.view(); }
  std::span<const uint32_t> offsets() const { return offsets_; }
  Record operator[](size_t i) const { return Record(bytes_.data() + offsets_[i]); }

  uint64_t weight() const { return weight_; }

  // The size of the largest record.
  size_t LargestSize() const {
    uint32_t largest = empty() ? 0 : static_cast<uint32_t>(bytes_.size()) - offsets_[size() - 1];
    for (size_t i = 1; i < size(); ++i) largest = std::max(largest, offsets_[i] - offsets_[i - 1]);
    return largest;
  }

  // To add a record in place: write its key and then its payload at Room, and call Commit. Until
  // then the record is not counted, so it can be abandoned.
  char* Room(size_t key_and_payload) {
    return bytes_.Room(Record::kHeaderSize + key_and_payload) + Record::kHeaderSize;
  }
  void Commit(const char* key_end, const char* payload_end, uint64_t position, size_t weight) {
    char* header = bytes_.end();
    const auto key_size = static_cast<uint64_t>(key_end - header) - Record::kHeaderSize;
    header = Put(header, position << Record::kKeySizeBits | key_size);
    Put(Put(header, static_cast<uint32_t>(payload_end - key_end)), static_cast<uint32_t>(weight));
    offsets_.Push(static_cast<uint32_t>(bytes_.size()));
    bytes_.SetEnd(payload_end);
    weight_ += weight;
  }

  void Add(std::string_view key, std::string_view payload, uint64_t position, size_t weight) {
    char* key_end = PutBytes(Room(key.size() + payload.size()), key);
    Commit(key_end, PutBytes(key_end, payload), position, weight);
  }

  void Add(Record record) {
    offsets_.Push(static_cast<uint32_t>(bytes_.size()));
    bytes_.Append(record.bytes());
    weight_ += record.weight();
  }

  void KeepIf(const auto& wanted) {
    char* to = bytes_.data();
    uint32_t* kept = offsets_.data();
    for (const uint32_t offset : offsets_) {
      const Record record(&bytes_[offset]);
      if (!wanted(record)) {
        weight_ -= record.weight();
        continue;
      }
      const size_t size = record.size();
      *kept++ = static_cast<uint32_t>(to - bytes_.data());
      to = static_cast<char*>(std::memmove(to, record.data(), size)) + size;
    }
    bytes_.SetEnd(to);
    offsets_.SetEnd(kept);
  }

  // Adds `base` to every position. Requires that none then passes kMaxPosition.
  void ShiftPositions(uint64_t base) {
    for (const uint32_t offset : offsets_) {
      Put(&bytes_[offset],
          LoadUnaligned<uint64_t>(&bytes_[offset]) + (base << Record::kKeySizeBits));
    }
  }

  // See Array::ClearAndTrim.
  void Clear(size_t keep_bytes = SIZE_MAX) {
    bytes_.ClearAndTrim(keep_bytes);
    offsets_.ClearAndTrim(keep_bytes);
    weight_ = 0;
  }

 private:
  Buffer bytes_;
  Array<uint32_t> offsets_;
  uint64_t weight_ = 0;
};

}  // namespace hbulk
