#include "hbulk/input/record_splitter.h"

#include "hbulk/base/errors.h"
#include "hbulk/base/text.h"
#include "hbulk/input/nesting.h"

namespace hbulk {

void RecordSplitter::Start(Chunk& chunk, const std::optional<std::string>& null,
                           std::vector<bool> nested) {
  nested_ = std::move(nested);
  chunk_ = &chunk;
  null_ = null;
  const std::string_view text = chunk.text.view();
  if (chunk.marks.empty()) {
    // The reader found neither quotes nor escapes.
    chunk.dialect.quote = chunk.dialect.escape = std::nullopt;
    MarkSeparators(chunk.dialect, text, chunk.marks);
  }
  has_escapes_ = chunk.dialect.escape && text.contains(*chunk.dialect.escape);
  verbatim_ = !null && !chunk.dialect.quote && !has_escapes_;
  ListSeparators(chunk.marks, lists_);
  next_ = 0;
  end_ = {};
  next_start_ = 0;
  unquoted_.ClearAndTrim(Chunk::kSize);
}

Status RecordSplitter::Interpret() {
  const std::optional<char> quote = chunk_->dialect.quote;
  unquoted_.Clear();
  unquoted_.Room(text_.size());
  // Most records of a file that has some quotes have none.
  if (!null_ && !has_escapes_ && !text_.contains(*quote)) return {};
  for (size_t i = 0; i < fields_.size(); ++i) {
    std::string_view& field = fields_[i];
    // An empty field's first byte is the separator after it.
    if (*field.data() != quote && field == null_) {
      field = {};
    } else if ((*field.data() == quote || has_escapes_) &&
               !Unquote(field, i < nested_.size() && nested_[i])) {
      return InputError(
          "field {} goes on after its closing quote; inside quotes, write a quote twice, or name "
          "the file's escape character with --escape",
          i + 1);
    }
  }
  return {};
}

bool RecordSplitter::IsBlank() const {
  return std::ranges::all_of(fields_,
                             [](std::string_view field) {
                               return field.data() == nullptr ? false : Trim(field).empty();
                             }) ||
         text_.find_first_not_of(chunk_->dialect.delimiter) == std::string_view::npos;
}

bool RecordSplitter::Unquote(std::string_view& field, bool keep_escapes) {
  const Dialect& dialect = chunk_->dialect;
  const bool quoted = *field.data() == dialect.quote;
  if (quoted && !has_escapes_ && field.find(*dialect.quote, 1) == field.size() - 1) [[likely]] {
    field = field.substr(1, field.size() - 2);
    return true;
  }
  char* const start = unquoted_.end();
  char* to = start;
  for (size_t at = quoted ? 1 : 0; at < field.size(); ++at) {
    if (field[at] == dialect.escape && at + 1 < field.size()) {
      if (keep_escapes) *to++ = field[at];
      ++at;
      *to++ =
          dialect.hive_escapes && !keep_escapes ? Nesting::AfterHiveEscape(field[at]) : field[at];
      continue;
    }
    if (quoted && field[at] == dialect.quote) {
      if (++at == field.size()) break;
      if (field[at] != dialect.quote) return false;
    }
    *to++ = field[at];
  }
  unquoted_.SetEnd(to);
  field = {start, to};
  return true;
}

}  // namespace hbulk
