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

// Returns the payload of a data block: a view of `storage`, or of `cells` under kNone. Requires at
// least one cell, and one family.
std::string_view EncodeCells(Encoding encoding, CellLayout layout, CellSpan cells, Buffer& storage);

struct BlockFormat {
  Encoding encoding = Encoding::kNone;
  CellLayout layout;
  bool compressed_tags = false;
};

// Replaces `cells` with those of a payload that may be damaged. On success there is at least one,
// and each is well-formed. Leaves `payload` with any content, since it may take its memory.
Status DecodeCells(const BlockFormat& format, Buffer& payload, PlainCells& cells);

}  // namespace hbulk
