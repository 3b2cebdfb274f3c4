#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/text.h"
#include "records/text/chunk_reader.h"

namespace hbulk {

// The fields of a record, in padded memory. A null field is the one whose data() is null.
using Fields = std::span<const std::string_view>;

// Walks the records of a chunk, skipping blank lines. Not thread-safe.
class RecordSplitter {
 public:
  // `chunk` and `null` must stay as they are while the records are in use.
  // Fields marked in `nested` keep their escapes, for the levels of separators within them.
  void Start(Chunk& chunk, const std::optional<std::string>& null, std::vector<bool> nested = {});

  // Moves to the next record, or returns false at the end.
  bool Next() {
    while (next_ < lists_.record_ends.size()) {
      const SeparatorLists::RecordEnd before = end_;
      end_ = lists_.record_ends[next_++];
      const uint32_t start =
          std::exchange(next_start_, lists_.field_ends[end_.fields_through - 1] + 1);
      text_ = {chunk_->text.data() + start, next_start_ - 1 - start};
      line_ = before.lines_through;
      first_field_ = before.fields_through;
      if (!text_.empty()) return true;
    }
    return false;
  }

  // The record as written, without its end.
  std::string_view text() const { return text_; }

  // The number of lines in the chunk before this record.
  size_t line() const { return line_; }

  // The number of lines in the chunk up to the end of this record. Once Next has returned false,
  // that is all of them.
  size_t line_count() const { return end_.lines_through; }

  // How many of the chunk's lines go on with a record that started on an earlier one.
  size_t CountContinuedLines() const;

  // Where files have been concatenated, a record can start with a file's byte order mark.
  void DropByteOrderMarks() {
    while (text_.starts_with(kByteOrderMark)) text_.remove_prefix(kByteOrderMark.size());
  }

  size_t field_count() const { return end_.fields_through - first_field_; }

  // Removes quotes and escapes and recognises nulls. fields() then holds until the next move.
  Status SplitFields() {
    std::string_view* field = fields_.Resize(field_count());
    const char* const base = chunk_->text.data();
    const char* start = text_.data();
    const size_t delimiter_size = chunk_->dialect.delimiter.size();
    for (const uint32_t end : std::span(&lists_.field_ends[first_field_], field_count())) {
      *field++ = {start, base + end};
      start = base + end + delimiter_size;
    }
    return verbatim_ ? Status() : Interpret();
  }
  Fields fields() const { return fields_; }

  // Why SplitFields has just failed. A field with text after its closing quote is left as written.
  enum class Flaw : uint8_t { kNone, kTextAfterQuote, kUnknownEscape, kUnclosedQuote };
  Flaw flaw() const { return flaw_; }

  // Whether the record has only delimiters, spaces and "", as a spreadsheet's empty row does.
  bool IsBlank() const;

 private:
  Status Interpret();
  Flaw Unquote(std::string_view& field, bool keep_escapes);

  Flaw flaw_ = Flaw::kNone;
  const Chunk* chunk_ = nullptr;
  std::optional<std::string_view> null_;
  std::vector<bool> nested_;
  bool has_escapes_ = false;
  bool verbatim_ = true;  // The chunk has no quotes, escapes or null text to interpret.
  SeparatorLists lists_;
  size_t next_ = 0;
  SeparatorLists::RecordEnd end_{};
  uint32_t next_start_ = 0;
  std::string_view text_;
  size_t line_ = 0;
  size_t first_field_ = 0;
  Array<std::string_view> fields_;
  Buffer unquoted_;
};

}  // namespace hbulk
