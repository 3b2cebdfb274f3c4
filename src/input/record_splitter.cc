#include "hbulk/input/record_splitter.h"

#include "hbulk/base/errors.h"

namespace hbulk {

void RecordSplitter::Start(Chunk& chunk, const std::optional<std::string>& null) {
  chunk_ = &chunk;
  null_ = null;
  const std::string_view text = chunk.text.view();
  if (chunk.marks.empty()) {
    // The reader found neither quotes nor escapes.
    chunk.dialect.quote = chunk.dialect.escape = std::nullopt;
    MarkSeparators(chunk.dialect, text, chunk.marks);
  }
  has_escapes_ = chunk.dialect.escape && text.find(*chunk.dialect.escape) != std::string_view::npos;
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
  for (std::string_view& field : fields_) {
    // An empty field's first byte is the separator after it.
    if (*field.data() != quote && field == null_) {
      field = {};
    } else if ((*field.data() == quote || has_escapes_) && !Unquote(field)) {
      return InputError(
          "field {} goes on after its closing quote; inside quotes, write a quote twice, or name "
          "the "
          "file's escape character with --escape",
          &field - fields_.data() + 1);
    }
  }
  return {};
}

bool RecordSplitter::Unquote(std::string_view& field) {
  const Dialect& dialect = chunk_->dialect;
  const bool quoted = *field.data() == dialect.quote;
  if (quoted && !has_escapes_ && field.find(*dialect.quote, 1) == field.size() - 1) [[likely]] {
    field = field.substr(1, field.size() - 2);
    return true;
  }
  char* const start = unquoted_.end();
  char* to = start;
  for (size_t at = quoted ? 1 : 0; at < field.size(); ++at) {
    if (field[at] == dialect.escape) {
      ++at;
    } else if (quoted && field[at] == dialect.quote) {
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
