#include "hbulk/input/text_probe.h"

#include <algorithm>
#include <ranges>

#include "hbulk/base/errors.h"
#include "hbulk/base/text.h"

namespace hbulk {
namespace {

constexpr size_t kProbedRecords = 64;
constexpr size_t kProbedFields = 64;
constexpr std::string_view kUsualDelimiters = ",;\t|";

// How a file reads with one delimiter.
struct Reading {
  Preamble preamble;
  size_t fields = 0;    // In the header, or the first record; zero if the file cannot be read so.
  size_t agreeing = 0;  // The later records with as many.
};

size_t CountFilled(Fields fields) {
  return std::ranges::count_if(fields, [](std::string_view field) { return !Trim(field).empty(); });
}

bool HasNames(Fields fields, std::span<const std::string> names) {
  return std::ranges::all_of(names, [&](const std::string& name) {
    return std::ranges::any_of(fields,
                               [&](std::string_view field) { return SameName(field, name); });
  });
}

Reading ReadWith(std::string_view text, const std::string& delimiter, const ProbeHints& hints) {
  Chunk chunk{hints.dialect};
  chunk.dialect.delimiter = delimiter;
  chunk.text.Assign(text);
  chunk.text.Push('\n');
  MarkSeparators(chunk.dialect, chunk.text.view(), chunk.marks);
  RecordSplitter records;
  records.Start(chunk, std::nullopt);

  Reading reading{{delimiter}};
  size_t widest_title = 0;
  for (size_t count = 0; count < kProbedRecords && records.Next(); ++count) {
    const bool splits = records.SplitFields().ok();
    const Fields fields = records.fields();
    if (reading.fields > 0) {
      const bool closed = fields.size() == reading.fields + 1 && fields.back().empty();
      if (splits && (fields.size() == reading.fields || closed)) ++reading.agreeing;
    } else if (splits &&
               (records.IsBlank() || (count == 0 && records.text() == "sep=" + delimiter))) {
      continue;
    } else if (splits && HasNames(fields, hints.header_names) &&
               CountFilled(fields) > widest_title) {
      reading.fields = fields.size();
      reading.preamble.title_records = count;
      const bool closed = fields.size() == hints.field_count + 1 && fields.back().empty();
      if (hints.field_count != 0 && fields.size() != hints.field_count && !closed)
        return {{delimiter}};
    } else if (hints.header_names.empty()) {
      break;
    } else {
      // Data has as many fields as a header, so it is never taken for a title.
      widest_title = std::max(widest_title, CountFilled(fields));
    }
  }
  return reading;
}

bool AnyEarlyRecord(Chunk& chunk, const auto& holds) {
  RecordSplitter records;
  for (records.Start(chunk, std::nullopt); records.Next();) {
    if (records.SplitFields().ok() && holds(records.fields())) return true;
  }
  return false;
}

bool AllCommasAreInNumbers(std::string_view text) {
  const auto is_digit = [&](size_t at) {
    return at < text.size() && text[at] >= '0' && text[at] <= '9';
  };
  for (size_t at = text.find(','); at != std::string_view::npos; at = text.find(',', at + 1)) {
    if (!is_digit(at - 1) || !is_digit(at + 1)) return false;
  }
  return true;
}

}  // namespace

bool IsNumberOrDate(std::string_view field) {
  return field.find_first_of("0123456789") <= 2 &&
         field.find_first_not_of("+-.$(") == field.find_first_of("0123456789") &&
         field.find_first_not_of("0123456789+-.,/: TZeE%$()") == std::string_view::npos;
}

bool NamesItsColumns(Fields fields, const Mapping& mapping) {
  const auto is_named = [&](const Mapping::Column& column) {
    const std::string& name = mapping.fields[column.field].name;
    return (column.qualifier.size() > 1 && SameName(fields[column.field], column.qualifier)) ||
           (name.size() > 1 && SameName(fields[column.field], name));
  };
  const auto is_spelled = [&](const Type& field) {
    return field.name.size() > 1 && HasNames(fields, {&field.name, 1});
  };
  return (fields.size() >= mapping.fields.size() &&
          2 * std::ranges::count_if(mapping.columns, is_named) > std::ssize(mapping.columns)) ||
         2 * std::ranges::count_if(mapping.fields | std::views::take(kProbedFields), is_spelled) >=
             std::min<ptrdiff_t>(std::ssize(mapping.fields), kProbedFields);
}

bool RecursAsData(Chunk& chunk, std::span<const std::string> names) {
  return AnyEarlyRecord(chunk, [&](Fields fields) {
    const auto repeats = [](std::string_view field, std::string_view name) {
      return SameName(field.substr(field.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0),
                      name);
    };
    if (fields.size() != names.size() || std::ranges::equal(fields, names, repeats)) return false;
    for (size_t i = 0; i < names.size(); ++i) {
      if (names[i].size() > 1 && fields[i] == names[i]) return true;
    }
    return false;
  });
}

bool HasSpreadsheetQuotes(Chunk& chunk) {
  const auto is_quoted = [](std::string_view field) {
    if (field.size() < 3 || !field.starts_with('"') || !field.ends_with('"')) return false;
    const std::string_view inside = field.substr(1, field.size() - 2);
    return inside.contains(',') || inside.contains("\"\"");
  };
  const std::string_view text = chunk.text.view();
  return text.contains("\r\n") && text.contains('"') && AnyEarlyRecord(chunk, [&](Fields fields) {
           return std::ranges::any_of(fields, is_quoted);
         });
}

bool StandsAboveNumbers(RecordSplitter& records, const Mapping& mapping) {
  const auto has_digit = [](std::string_view text) {
    return text.find_first_of("0123456789") != std::string_view::npos;
  };
  const size_t count = mapping.fields.size();
  if (has_digit(records.text()) || records.field_count() != count ||
      std::ranges::any_of(records.fields(), &std::string_view::empty)) {
    return false;
  }
  std::vector<bool> numeric(count, true);
  size_t seen = 0;
  for (;
       seen < 20 && records.Next() && records.field_count() == count && records.SplitFields().ok();
       ++seen) {
    if (!has_digit(records.fields()[mapping.key.parts()[0].field])) return false;
    for (size_t i = 0; i < count; ++i)
      numeric[i] = numeric[i] && IsNumberOrDate(records.fields()[i]);
  }
  return seen >= 2 && std::ranges::contains(numeric, true);
}

Result<Preamble> ProbeText(std::string_view head, bool is_whole, const ProbeHints& hints) {
  if (head.starts_with(kByteOrderMark)) head.remove_prefix(kByteOrderMark.size());
  const size_t last_end = head.find_last_of("\r\n");
  if (!is_whole && last_end != std::string_view::npos) head = head.substr(0, last_end);
  for (size_t line = 0; line < hints.skip_lines && !head.empty(); ++line) {
    head.remove_prefix(std::min(head.find_first_of("\r\n"), head.size() - 1));
    head.remove_prefix(head.starts_with("\r\n") ? 2 : 1);
  }

  Reading best = ReadWith(head, hints.dialect.delimiter, hints);
  if (!hints.delimiter_is_open) return best.preamble;
  std::string rival;
  for (const char delimiter : kUsualDelimiters.substr(1)) {
    if (delimiter == hints.dialect.quote || delimiter == hints.dialect.escape) continue;
    const Reading reading = ReadWith(head, {delimiter}, hints);
    if (reading.fields < 2) continue;
    if (best.fields < 2 || reading.agreeing > best.agreeing) {
      best = reading;
      rival.clear();
    } else if (reading.agreeing == best.agreeing) {
      rival = {delimiter};
    }
  }
  // In data alone, other marks are commoner than decimal commas.
  if (rival.empty() ||
      (best.preamble.delimiter == "," && !hints.has_header && !AllCommasAreInNumbers(head))) {
    return best.preamble;
  }
  return UsageError("both {} and {} could be the delimiter; choose one with --delimiter",
                    Quote(best.preamble.delimiter), Quote(rival));
}

}  // namespace hbulk
