#include "records/mapping/column_entry.h"

#include "base/errors.h"
#include "base/text.h"
#include "hbulk/cell.h"

namespace hbulk {
namespace {

Result<StoredForm> ParseStoredForm(std::string_view word) {
  if (!word.empty() && std::string_view("binary").starts_with(word)) return StoredForm::kHBaseBytes;
  if (word == "-" || (!word.empty() && std::string_view("string").starts_with(word)))
    return StoredForm::kText;
  return UsageError("after '#' comes b for binary or s for text; in a name, write '#' as \\x23");
}

}  // namespace

Result<ColumnEntry> ColumnEntry::Parse(std::string_view text) {
  ColumnEntry entry;
  if (const size_t mark = text.find('#'); mark != std::string_view::npos) {
    const std::string_view storage = text.substr(mark + 1);
    HB_ASSIGN(entry.form, ParseStoredForm(storage.substr(storage.find(':') + 1)));
    if (storage.contains(':')) {
      HB_ASSIGN(entry.name_form, ParseStoredForm(storage.substr(0, storage.find(':'))));
    }
    text = text.substr(0, mark);
  }
  if (text == "-") entry.use = Use::kSkip;
  if (text == "HBASE_ROW_KEY" || text == ":key") entry.use = Use::kKey;
  if (text == "HBASE_TS_KEY" || text == ":timestamp") entry.use = Use::kTimestamp;
  if (text == "HBASE_CELL_TTL") entry.use = Use::kTtl;
  if (entry.use != Use::kColumn) return entry;

  const size_t colon = std::min(text.find(':'), text.size());
  if (text.starts_with("HBASE_") && colon == text.size()) {
    return UsageError("hbulk has no such special column; write - to skip the field");
  }
  HB_ASSIGN(entry.family, Unescape(text.substr(0, colon)));
  HB_TRY(CheckFamily(entry.family));
  text.remove_prefix(std::min(colon + 1, text.size()));
  const size_t open = text.find('{');
  HB_ASSIGN(entry.qualifier, Unescape(text.substr(0, open)));
  if (open == std::string_view::npos) return entry;
  const size_t close = text.find('}', open);
  if (close == std::string_view::npos || text.find('{', open + 1) != std::string_view::npos) {
    return UsageError("a qualifier takes one {{NAME}}; in a name, write '{{' as \\x7B");
  }
  entry.name = text.substr(open + 1, close - open - 1);
  HB_ASSIGN(entry.suffix, Unescape(text.substr(close + 1)));
  return entry;
}

std::string ColumnEntry::Spell(std::string_view bytes) {
  const std::string escaped = Escape(bytes);
  std::string text;
  for (const char& c : escaped) {
    const bool at_edge = &c == &escaped.front() || &c == &escaped.back();
    const bool special = c == ',' || c == '#' || c == '{' || (c == ' ' && at_edge);
    text += special ? StrFormat("\\x{:02X}", c) : std::string(1, c);
  }
  return text;
}

}  // namespace hbulk
