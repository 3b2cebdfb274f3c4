// The one place that decides a file's delimiter, quoting, titles and header.
#pragma once

#include <string>
#include <vector>

#include "hbulk/input_options.h"
#include "hbulk/status.h"
#include "hbulk/text_report.h"
#include "records/text/separators.h"

namespace hbulk {

// The start of a file of delimited text.
struct FileHead {
  std::string_view text;  // Whole lines.
  std::string_view name;  // For messages.
  size_t lines_before = 0;
  TextFormat format = TextFormat::kTsv;
  std::span<const std::string> folder_fields;  // Options may name them, but the file lacks them.
};

// What DetectLayout found out about a file.
struct TextLayout {
  Dialect dialect;
  bool has_records = false;  // If false, the head has no record, and later text must decide.
  // Quotes are taken for data, but nothing has shown that they are. See CheckQuotesAreData.
  bool quotes_in_doubt = false;
  size_t trailing_delimiters = 0;  // How many a record may have after its last field.

  size_t data_start = 0;    // The size of the titles, the header and the blank lines among them.
  TextReport::Lines lines;  // Counts the lines before `data_start`.
  std::vector<std::string> titles;
  std::string header;  // As written, or empty if there is none.
  std::vector<std::string> names;
};

// The result depends only on the arguments. If two readings are likely and would give different
// cells, this fails and names the option that decides. docs/input.md has the rules.
Result<TextLayout> DetectLayout(const FileHead& head, const TextOptions& text,
                                const MappingOptions& mapping);

// Whether the options leave the fields to be named by a header.
bool NeedsHeader(const TextOptions& text, const MappingOptions& mapping);

// Fails at the first field of `text` that is enclosed in double quotes as in CSV, and then sets
// `line` to the number of lines before it.
Status CheckQuotesAreData(std::string_view text, std::string_view delimiter, size_t& line);

// The dialect that the options give a format, before any look at the file.
Result<Dialect> DialectOf(TextFormat format, const TextOptions& options);
std::optional<std::string> NullOf(TextFormat format, const TextOptions& options);

}  // namespace hbulk
