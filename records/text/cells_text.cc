#include "records/text/cells_text.h"

#include "base/errors.h"
#include "base/text.h"
#include "records/mapping/timestamp_rule.h"

namespace hbulk {

Status CellsTextParser::Parse(Fields fields, size_t text_size, Cell& cell) {
  if (fields.size() != 6 && fields.size() != 7) {
    return InputError("expected row, family, qualifier, timestamp, type and value, but found {}",
                      CountOf(fields.size(), "field"));
  }
  cell = {.row = fields[0], .family = fields[1], .qualifier = fields[2], .value = fields[5]};
  // The fields lie side by side, so one search tells whether any needs work.
  if (std::string_view(cell.row.data(), text_size).contains('\\')) {
    char* to = bytes_.Resize(text_size);
    for (std::string_view* part : {&cell.row, &cell.family, &cell.qualifier, &cell.value}) {
      char* end = PutUnescaped(to, *part);
      if (end == nullptr) return Unescape(*part).status();
      *part = {std::exchange(to, end), end};
    }
  }
  HB_ASSIGN(cell.timestamp, ParseTimestamp(fields[3]));
  const std::optional<CellType> type = ParseCellType(fields[4]);
  if (!type) {
    return InputError("{} is not Put, Delete, DeleteColumn, DeleteFamily or DeleteFamilyVersion",
                      Quote(fields[4]));
  }
  cell.type = *type;
  if (fields.size() == 7 && !fields[6].empty()) {
    HB_TRY(ParseTags(fields[6]));
    cell.tags = tags_;
  }
  return {};
}

Status CellsTextParser::ParseTags(std::string_view text) {
  tags_.clear();
  for (const std::string_view tag : Split(text, ',')) {
    const size_t colon = tag.find(':');
    const std::optional<uint8_t> type = ParseInteger<uint8_t>(tag.substr(0, colon));
    if (colon == std::string_view::npos || !type) {
      return InputError("the tag {} is not TYPE:VALUE with a type from 0 to 255", Quote(tag));
    }
    HB_ASSIGN(const std::string value, Unescape(tag.substr(colon + 1)));
    AppendTag(tags_, {*type, value});
  }
  return {};
}

void AppendCellsText(const Cell& cell, Buffer& out) {
  constexpr size_t kFixedRoom = 64;
  char* to =
      out.Room(kFixedRoom + 4 * (cell.row.size() + cell.family.size() + cell.qualifier.size() +
                                 cell.value.size() + cell.tags.size()));
  for (const std::string_view part : {cell.row, cell.family, cell.qualifier}) {
    to = Put(PutEscaped(to, part), '\t');
  }
  to = Put(std::to_chars(to, to + sizeof("-9223372036854775808"), cell.timestamp).ptr, '\t');
  to = PutEscaped(Put(PutBytes(to, CellTypeName(cell.type)), '\t'), cell.value);
  std::string_view tags = cell.tags;
  for (char separator = '\t'; const std::optional<Tag> tag = TakeTag(tags); separator = ',') {
    to = PutBytes(to, StrFormat("{}{}:", separator, tag->type));
    for (const char& c : tag->value)
      to = c == ',' ? PutBytes(to, "\\x2C") : PutEscaped(to, {&c, 1});
  }
  out.SetEnd(Put(to, '\n'));
}

}  // namespace hbulk
