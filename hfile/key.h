// A cell's key as files store it, with big-endian integers:
//
//   u16 row size | row | u8 family size | family | qualifier | i64 timestamp | u8 type
#pragma once

#include <string_view>

#include "base/buffer.h"
#include "hbulk/cell.h"

namespace hbulk {

// A view of a well-formed key in padded memory.
class Key {
 public:
  static constexpr size_t kTailSize = 9;  // Timestamp and type.
  static constexpr size_t kOverhead = 3 + kTailSize;

  explicit Key(std::string_view bytes) : bytes_(bytes) {}

  static bool IsWellFormed(std::string_view bytes) {
    if (bytes.size() < kOverhead) return false;
    const size_t row_size = LoadBig<uint16_t>(bytes.data());
    return row_size + kOverhead <= bytes.size() &&
           row_size + kOverhead + static_cast<uint8_t>(bytes[2 + row_size]) <= bytes.size();
  }

  std::string_view bytes() const { return bytes_; }
  std::string_view row() const { return {bytes_.data() + 2, LoadBig<uint16_t>(bytes_.data())}; }
  std::string_view family() const {
    const char* size = row().data() + row().size();
    return {size + 1, static_cast<uint8_t>(*size)};
  }
  std::string_view qualifier() const { return {family().data() + family().size(), tail()}; }
  int64_t timestamp() const { return LoadBig<int64_t>(tail()); }
  CellType type() const { return static_cast<CellType>(tail()[8]); }

  // The key without its timestamp and type. Two keys with equal column() are of one row and column.
  std::string_view column() const { return {bytes_.data(), tail()}; }

  // Eight bytes that tell most columns apart, and are equal for one column in most rows: the end of
  // the family and the qualifier, and if those are too short, the high bytes of the timestamp.
  uint64_t column_word() const {
    return LoadUnaligned<uint64_t>(std::max(row().end(), tail() - sizeof(uint64_t)));
  }

  Cell ToCell() const { return {row(), family(), qualifier(), timestamp(), type(), {}, {}}; }

 private:
  const char* tail() const { return bytes_.data() + bytes_.size() - kTailSize; }

  std::string_view bytes_;
};

// The order of CompareKeys for cells; negative, zero or positive.
inline int CompareKeys(Key a, Key b) {
  // Between rows of one size, and then families of one size, the first byte that differs decides.
  const size_t limit = std::min(a.column().size(), b.column().size());
  const size_t common = CommonPrefixPadded(a.bytes().data(), b.bytes().data(), limit);
  if (common >= 2 && common < limit && common != 2 + a.row().size()) [[likely]]
    return static_cast<uint8_t>(a.bytes()[common]) - static_cast<uint8_t>(b.bytes()[common]);
  if (const int order = ComparePadded(a.row(), b.row())) return order;
  if (const int order = ComparePadded(a.family(), b.family())) return order;
  if (const int order = ComparePadded(a.qualifier(), b.qualifier())) return order;
  if (a.timestamp() != b.timestamp()) return a.timestamp() > b.timestamp() ? -1 : 1;
  return static_cast<int>(b.type()) - static_cast<int>(a.type());
}

inline size_t KeySize(const Cell& cell) {
  return Key::kOverhead + cell.row.size() + cell.family.size() + cell.qualifier.size();
}

inline char* PutKey(char* to, const Cell& cell) {
  to = PutBytes(PutBig<uint16_t>(to, cell.row.size()), cell.row);
  to = PutBytes(PutBig<uint8_t>(to, cell.family.size()), cell.family);
  to = PutBytes(to, cell.qualifier);
  return Put(PutBig<int64_t>(to, cell.timestamp), cell.type);
}

// A key that owns its bytes. It starts empty, and key() requires that it is not.
class OwnedKey {
 public:
  OwnedKey() = default;
  explicit OwnedKey(Key key) { Set(key); }
  explicit OwnedKey(const Cell& cell) { Set(cell); }

  // Sorts before every stored cell of the column, or of the row if no column is given.
  static OwnedKey FirstOf(std::string_view row, std::string_view family = {},
                          std::string_view qualifier = {}) {
    return OwnedKey(Cell{row, family, qualifier, kLatestTimestamp, CellType::kFirst, {}, {}});
  }

  void Set(Key key) { bytes_.Assign(key.bytes()); }
  void Set(const Cell& cell) { PutKey(bytes_.Resize(KeySize(cell)), cell); }

  bool empty() const { return bytes_.empty(); }
  Key key() const { return Key(bytes_.view()); }

 private:
  Buffer bytes_;
};

// A short key above `left` and not above `right`, for the block index. Requires left < right.
OwnedKey ShortKeyBetween(Key left, Key right);

}  // namespace hbulk
