#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "hbulk/status.h"

namespace hbulk {

// HBase's KeyValue.Type. The four delete types are the delete markers.
enum class CellType : uint8_t {
  kPut = 4,
  kDelete = 8,                // One version of one column.
  kDeleteFamilyVersion = 10,  // Every column of the row's family, at one timestamp.
  kDeleteColumn = 12,         // One column, up to a timestamp.
  kDeleteFamily = 14,         // Every column of the row's family, up to a timestamp.
  kFirst = 255,               // Never stored: sorts before the other types, for seeking.
};

inline constexpr int64_t kLatestTimestamp = INT64_MAX;

inline constexpr size_t kMaxRowSize = 32767;
inline constexpr size_t kMaxFamilySize = 127;
inline constexpr size_t kMaxQualifierSize = 1 << 20;
inline constexpr size_t kMaxValueSize = 1 << 28;
inline constexpr size_t kMaxTagsSize = 32767;

// One of HBase's KeyValues. It owns none of its bytes.
struct Cell {
  std::string_view row;
  std::string_view family;
  std::string_view qualifier;
  // kLatestTimestamp cannot be stored. BulkWriter replaces it with the job's timestamp.
  int64_t timestamp = kLatestTimestamp;
  CellType type = CellType::kPut;
  std::string_view value;
  std::string_view tags;  // As HBase serialises them; see AppendTag.
  uint64_t sequence_id = 0;

  bool operator==(const Cell&) const = default;
};

// HBase's order of keys: row, family and qualifier as unsigned bytes, then the newer timestamp,
// then the higher type. Values, tags and sequence ids play no part.
std::strong_ordering CompareKeys(const Cell& a, const Cell& b);

constexpr bool IsFamilyMarker(CellType type) {
  return type == CellType::kDeleteFamily || type == CellType::kDeleteFamilyVersion;
}

// "Put", "DeleteColumn" and so on; empty for a type that cannot be stored.
std::string_view CellTypeName(CellType type);
std::optional<CellType> ParseCellType(std::string_view name);

// Each check fails if HBase would refuse its argument. A family that passes is also safe as a
// directory name.
Status CheckRow(std::string_view row);
Status CheckFamily(std::string_view family);
Status CheckQualifier(std::string_view qualifier);
Status CheckTimestamp(int64_t timestamp);
Status CheckCell(const Cell& cell);  // Skips the family, which callers check once.

// "'row' family:qualifier", escaped, for messages.
std::string DescribeColumn(const Cell& cell);

// A tag is a big-endian 16-bit size, then that many bytes: a type and a value.
struct Tag {
  static constexpr uint8_t kVisibility = 2;
  static constexpr uint8_t kMobReference = 5;
  static constexpr uint8_t kMobTable = 6;
  static constexpr uint8_t kTimeToLive = 8;  // The value is big-endian 64-bit milliseconds.

  uint8_t type = 0;
  std::string_view value;
};

void AppendTag(std::string& tags, const Tag& tag);

// Removes the first tag from `tags` and returns it. If `tags` is empty or its first tag is
// malformed, returns nothing and leaves `tags` unchanged.
std::optional<Tag> TakeTag(std::string_view& tags);

}  // namespace hbulk
