// Cells laid end to end as in an unencoded data block. Every writer and reader in hbulk holds cells
// in this form, so an unencoded block needs no conversion. Integers are big-endian:
//
//   u32 key size | u32 value size | key | value | [u16 tags size | tags] | [vlong sequence id]
//
// A CellLayout says which of the bracketed fields are present.
#pragma once

#include <span>

#include "base/buffer.h"
#include "base/byte_reader.h"
#include "hbulk/file_options.h"
#include "hfile/key.h"

namespace hbulk {

// A view of one well-formed cell in padded memory.
class PlainCell {
 public:
  static constexpr size_t kHeaderSize = 8;
  static constexpr size_t kOverhead = kHeaderSize + Key::kOverhead;

  struct Extras {
    std::string_view tags;
    uint64_t sequence_id = 0;
  };

  explicit PlainCell(std::string_view bytes) : bytes_(bytes) {}

  std::string_view bytes() const { return bytes_; }
  Key key() const { return Key({bytes_.data() + kHeaderSize, LoadBig<uint32_t>(bytes_.data())}); }
  std::string_view value() const {
    const std::string_view before = key().bytes();
    return {before.data() + before.size(), LoadBig<uint32_t>(bytes_.data() + 4)};
  }

  Extras extras(CellLayout layout) const {
    ByteReader rest({value().data() + value().size(), bytes_.data() + bytes_.size()});
    Extras extras;
    extras.tags = rest.Bytes(layout.tags ? rest.Big<uint16_t>() : 0);
    if (layout.sequence_ids) extras.sequence_id = rest.Vlong();
    return extras;
  }

  Cell ToCell(CellLayout layout) const {
    Cell cell = key().ToCell();
    const Extras rest = extras(layout);
    cell.value = value();
    cell.tags = rest.tags;
    cell.sequence_id = rest.sequence_id;
    return cell;
  }

 private:
  std::string_view bytes_;
};

inline char* PutCellHeader(char* to, size_t key_size, size_t value_size) {
  return PutBig<uint64_t>(to, key_size << 32 | value_size);
}

// Needs room for the tags and kMaxExtrasOverhead bytes.
inline constexpr size_t kMaxExtrasOverhead = 2 + kMaxVarintSize;
inline char* PutExtras(char* to, CellLayout layout, const PlainCell::Extras& extras) {
  if (layout.tags) to = PutBytes(PutBig<uint16_t>(to, extras.tags.size()), extras.tags);
  return layout.sequence_ids ? PutVlong(to, extras.sequence_id) : to;
}

// A view of consecutive cells.
class CellSpan {
 public:
  CellSpan() = default;
  // Cell i lies between offsets[i] and offsets[i + 1] of `base`.
  CellSpan(const char* base, const uint32_t* offsets, size_t size)
      : base_(base), offsets_(offsets), size_(size) {}

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::span<const uint32_t> offsets() const { return {offsets_, size_ + 1}; }
  std::string_view bytes() const { return {base_ + offsets_[0], base_ + offsets_[size_]}; }

  PlainCell operator[](size_t i) const {
    return PlainCell({base_ + offsets_[i], offsets_[i + 1] - offsets_[i]});
  }
  PlainCell front() const { return (*this)[0]; }
  PlainCell back() const { return (*this)[size_ - 1]; }

  CellSpan First(size_t count) const { return {base_, offsets_, count}; }
  CellSpan From(size_t first) const { return {base_, offsets_ + first, size_ - first}; }

  // The fewest leading cells that take up `bytes`, or all of them.
  size_t CountToReach(uint64_t bytes) const {
    return std::lower_bound(offsets_, offsets_ + size_, offsets_[0] + bytes) - offsets_;
  }

  // The number of leading cells whose key satisfies `holds`, which must be true and then false.
  size_t CountWhile(const auto& holds) const {
    const auto test = [&](const uint32_t& offset) {
      return holds((*this)[&offset - offsets_].key());
    };
    return std::partition_point(offsets_, offsets_ + size_, test) - offsets_;
  }

  // Requires sorted cells.
  size_t CountBefore(Key bound) const {
    return CountWhile([&](Key key) { return CompareKeys(key, bound) < 0; });
  }

 private:
  const char* base_ = nullptr;
  const uint32_t* offsets_ = nullptr;
  size_t size_ = 0;
};

// Owns cells, up to 4 GiB of them. Adding invalidates spans.
class PlainCells {
 public:
  PlainCells() { offsets_.Push(0); }

  CellSpan span() const { return {bytes_.data(), offsets_.data(), size()}; }
  size_t size() const { return offsets_.size() - 1; }
  bool empty() const { return size() == 0; }
  size_t byte_size() const { return bytes_.size(); }

  // To add a cell in place: write at Room, then pass the end to Commit.
  char* Room(size_t size) { return bytes_.Room(size); }
  void Commit(const char* end) {
    bytes_.SetEnd(end);
    offsets_.Push(static_cast<uint32_t>(bytes_.size()));
  }

  void Add(const Cell& cell, CellLayout layout) {
    const size_t key_size = KeySize(cell);
    char* to = Room(PlainCell::kHeaderSize + key_size + cell.value.size() + cell.tags.size() +
                    kMaxExtrasOverhead);
    to = PutBytes(PutKey(PutCellHeader(to, key_size, cell.value.size()), cell), cell.value);
    Commit(PutExtras(to, layout, {cell.tags, cell.sequence_id}));
  }

  void Add(CellSpan cells) {
    const auto shift = static_cast<uint32_t>(bytes_.size() - cells.offsets()[0]);
    bytes_.Append(cells.bytes());
    std::ranges::transform(cells.offsets().subspan(1), offsets_.Extend(cells.size()),
                           [&](uint32_t offset) { return offset + shift; });
  }

  // For code that fills both arrays itself. offsets() starts with a zero.
  Buffer& bytes() { return bytes_; }
  Array<uint32_t>& offsets() { return offsets_; }

  // See Array::ClearAndTrim.
  void Clear(size_t keep_bytes = SIZE_MAX) {
    bytes_.ClearAndTrim(keep_bytes);
    offsets_.ClearAndTrim(keep_bytes);
    offsets_.Push(0);
  }

 private:
  Buffer bytes_;
  Array<uint32_t> offsets_;
};

}  // namespace hbulk
