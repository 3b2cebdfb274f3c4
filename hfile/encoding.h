// HBase's data block encodings. An encoded payload starts with the encoding's id as a u16. Below,
// fixed integers are big-endian, uv is a varint, and brackets mark fields that may be absent.
//
// PREFIX, DIFF and FAST_DIFF go on with the u32 size of the cells in plain form, and end each cell
// with [uv tags size | tags] [vlong sequence id]. `common` counts the bytes shared with the
// previous key, and `rest` is what remains of row size, row and qualifier; the family is never
// repeated.
//
//   PREFIX     uv key size - common | uv value size | uv common | end of the key | value
//   DIFF       once: u8 family size | family
//              flags | [uv key size] [uv value size] uv common | rest | timestamp [type] value
//              The timestamp, or the previous one minus it, is a little-endian magnitude.
//   FAST_DIFF  first cell: 0 | uv key size | uv value size | 0 | key | value
//              flags | [uv key size] [uv value size] uv common | rest | end of the timestamp |
//              [type] [value]
//
// ROW_INDEX_V1 is the plain cells, then u32 rows | u32 offset of each row | u32 size of the cells.
#pragma once

#include "hfile/plain_cells.h"

namespace hbulk {

namespace diff_flags {
inline constexpr uint8_t kSameKeySize = 0x01;
inline constexpr uint8_t kSameValueSize = 0x02;
inline constexpr uint8_t kSameType = 0x04;
inline constexpr uint8_t kTimestampIsDifference = 0x08;
inline constexpr int kTimestampSizeShift = 4;  // Three bits, holding the size minus one.
inline constexpr uint8_t kNegative = 0x80;
}  // namespace diff_flags

namespace fast_diff_flags {
inline constexpr uint8_t kCommonTimestampBytes = 0x07;
inline constexpr uint8_t kSameKeySize = 0x08;
inline constexpr uint8_t kSameValueSize = 0x10;
inline constexpr uint8_t kSameType = 0x20;
inline constexpr uint8_t kSameValue = 0x40;
}  // namespace fast_diff_flags

// Where a cell and its value start in a payload.
struct Landmark {
  uint32_t start;
  uint32_t value;
  uint64_t column = 0;  // See Key::column_word.
};

// The payload of a data block, and where its cells lie.
struct EncodedCells {
  Landmark LandmarkOf(size_t cell) const {
    if (!landmarks.empty()) return landmarks[cell];
    const auto place = [&](const char* byte) -> uint32_t {
      return plain_start + (byte - cells.bytes().data());
    };
    return {place(cells[cell].bytes().data()), place(cells[cell].value().data())};
  }

  std::string_view payload;  // Padded.
  CellSpan cells;
  std::span<const Landmark> landmarks;  // One for each cell, or none if the cells are plain.
  uint32_t plain_start = 0;             // Where the plain cells start.
};

// Keeps its memory from one block to the next. Not thread-safe.
class CellEncoder {
 public:
  // The payload views `storage`, or `cells` under kNone. The landmarks are valid until the next
  // call. Requires at least one cell, and one family.
  EncodedCells Encode(Encoding encoding, CellLayout layout, CellSpan cells, Buffer& storage);

  // Frees the working memory if an unusual block has made it larger than `bytes`.
  void Trim(size_t bytes) { landmarks_.ClearAndTrim(bytes); }

 private:
  Array<Landmark> landmarks_;
};

struct BlockFormat {
  Encoding encoding = Encoding::kNone;
  CellLayout layout;
  bool compressed_tags = false;
};

// Replaces `cells` with those of a payload that may be damaged. On success there is at least one,
// and each is well-formed. Leaves `payload` with any content, since it may take its memory.
Status DecodeCells(const BlockFormat& format, Buffer& payload, PlainCells& cells);

}  // namespace hbulk
