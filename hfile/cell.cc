#include "hbulk/cell.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/byte_reader.h"
#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

Status CheckSize(std::string_view what, std::string_view bytes, size_t limit) {
  if (bytes.size() <= limit) return {};
  return InputError("the {} has {} bytes, and the limit is {}", what, FormatCount(bytes.size()),
                    FormatCount(limit));
}

}  // namespace

std::strong_ordering CompareKeys(const Cell& a, const Cell& b) {
  return std::tie(a.row, a.family, a.qualifier, b.timestamp, b.type) <=>
         std::tie(b.row, b.family, b.qualifier, a.timestamp, a.type);
}

std::string_view CellTypeName(CellType type) {
  switch (type) {
    case CellType::kPut:
      return "Put";
    case CellType::kDelete:
      return "Delete";
    case CellType::kDeleteFamilyVersion:
      return "DeleteFamilyVersion";
    case CellType::kDeleteColumn:
      return "DeleteColumn";
    case CellType::kDeleteFamily:
      return "DeleteFamily";
    default:
      return {};
  }
}

std::optional<CellType> ParseCellType(std::string_view name) {
  using enum CellType;
  for (const CellType type : {kPut, kDelete, kDeleteFamilyVersion, kDeleteColumn, kDeleteFamily}) {
    if (CellTypeName(type) == name) return type;
  }
  return std::nullopt;
}

Status CheckRow(std::string_view row) {
  if (row.empty()) return InputError("the row key is empty");
  return CheckSize("row key", row, kMaxRowSize);
}

Status CheckFamily(std::string_view family) {
  if (family.empty()) return InputError("the family name is empty");
  HB_TRY(CheckSize("family name", family, kMaxFamilySize));
  const auto forbidden = [](uint8_t c) {
    return c < 0x20 || c == 0x7F || c == ':' || c == '/' || c == '\\';
  };
  if (family[0] == '.' || family == "recovered.edits" || std::ranges::any_of(family, forbidden)) {
    return InputError(
        "HBase does not allow the family name {}; use one with no leading '.', no ':', '/' or '\\' "
        "and no control characters",
        Quote(family));
  }
  if (family[0] == '_') {
    return InputError(
        "the family name {} starts with '_', which bulk loaders take for a hidden "
        "directory; use another name",
        Quote(family));
  }
  return {};
}

Status CheckTimestamp(int64_t timestamp) {
  if (timestamp >= 0 && timestamp != kLatestTimestamp) return {};
  return InputError("the timestamp {} is outside HBase's range, 0 to 2^63 - 2", timestamp);
}

Status CheckQualifier(std::string_view qualifier) {
  return CheckSize("qualifier", qualifier, kMaxQualifierSize);
}

Status CheckCell(const Cell& cell) {
  HB_TRY(CheckRow(cell.row));
  HB_TRY(CheckQualifier(cell.qualifier));
  HB_TRY(CheckSize("value", cell.value, kMaxValueSize));
  HB_TRY(CheckSize("list of tags", cell.tags, kMaxTagsSize));
  HB_TRY(CheckTimestamp(cell.timestamp));
  if (CellTypeName(cell.type).empty()) {
    return InputError("{} is not a cell type", static_cast<int>(cell.type));
  }
  if (IsFamilyMarker(cell.type) && !cell.qualifier.empty()) {
    return InputError("a {} marker cannot have a qualifier", CellTypeName(cell.type));
  }
  for (std::string_view tags = cell.tags; !tags.empty();) {
    const std::optional<Tag> tag = TakeTag(tags);
    if (!tag) return InputError("the tags are malformed");
    if (tag->type == Tag::kTimeToLive && tag->value.size() != sizeof(int64_t)) {
      return InputError("a TTL tag must hold 8 bytes");
    }
  }
  return {};
}

std::string DescribeColumn(const Cell& cell) {
  return StrFormat("row {}, column {}", Quote(cell.row),
                   Quote(StrFormat("{}:{}", cell.family, cell.qualifier)));
}

void AppendTag(std::string& tags, const Tag& tag) {
  std::array<char, 3> head{};
  Put(PutBig<uint16_t>(head.data(), tag.value.size() + 1), tag.type);
  tags.append(head.data(), head.size()).append(tag.value);
}

std::optional<Tag> TakeTag(std::string_view& tags) {
  ByteReader reader(tags);
  const std::string_view body = reader.Bytes(reader.Big<uint16_t>());
  if (body.empty()) return std::nullopt;
  tags = reader.rest();
  return Tag{static_cast<uint8_t>(body[0]), body.substr(1)};
}

}  // namespace hbulk
