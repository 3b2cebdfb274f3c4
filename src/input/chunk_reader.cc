#include "hbulk/input/chunk_reader.h"

#include "hbulk/base/errors.h"
#include "hbulk/base/text.h"

namespace hbulk {
namespace {

bool IsNewline(char c) { return c == '\n' || c == '\r'; }

// Just past the last mark of one kind, or zero.
size_t EndOfLast(std::span<const Marks> marks, uint64_t Marks::* kind) {
  for (size_t word = marks.size(); word-- > 0;) {
    if (marks[word].*kind != 0) return 64 * word + std::bit_width(marks[word].*kind);
  }
  return 0;
}

void DropFront(Buffer& text, size_t size) {
  if (size > 0) text.SetEnd(std::copy(text.begin() + size, text.end(), text.begin()));
}

}  // namespace

Status RecordTooLarge(size_t max_record_size) {
  return InputError(
      "the record is over the limit of {}, as text or as cells that each repeat the row key; the "
      "limit is a sixteenth of --memory, and 256 MiB at "
      "most",
      FormatSize(max_record_size));
}

Status ChunkReader::Next(Chunk& chunk) {
  chunk.dialect = dialect_;
  chunk.lines_skipped = 0;
  chunk.fault = {};
  chunk.text.ClearAndTrim(4 * Chunk::kSize);
  chunk.text.Append(rest_.view());
  size_t cut = 0;
  do {
    HB_TRY(ReadMore(chunk.text));
    SkipLines(chunk);
    cut = FindCut(chunk);
  } while (cut == 0 && !at_end_ && chunk.text.size() <= max_record_size_);

  done_ = at_end_;
  if (cut < chunk.text.size() && (at_end_ || cut == 0)) Fail(chunk, cut);
  rest_.ClearAndTrim(4 * Chunk::kSize);
  rest_.Append(chunk.text.view().substr(cut));
  chunk.text.Resize(cut);
  return {};
}

Status ChunkReader::ReadMore(Buffer& text) {
  // Doubling keeps the repeated search of a long record linear.
  const size_t wanted = std::max(Chunk::kSize, text.size() / 2);
  HB_ASSIGN(const size_t count, stream_->Read({text.Room(wanted), wanted}));
  text.Extend(count);
  if (bytes_read_ == 0 && text.view().starts_with(kByteOrderMark)) {
    DropFront(text, kByteOrderMark.size());
  }
  bytes_read_ += count;
  at_end_ = count < wanted;
  if (at_end_ && text.view().ends_with("\n\x1A"))
    text.Resize(text.size() - 1);  // DOS ends files so.
  if (at_end_ && !text.empty() && !IsNewline(text.view().back())) text.Push('\n');
  return {};
}

void ChunkReader::SkipLines(Chunk& chunk) {
  std::string_view rest = chunk.text.view();
  for (; lines_to_skip_ > 0; --lines_to_skip_, ++chunk.lines_skipped) {
    const size_t end = rest.find_first_of("\r\n");
    if (end == std::string_view::npos || (end + 1 == rest.size() && !at_end_)) break;
    rest.remove_prefix(end + (rest.substr(end, 2) == "\r\n" ? 2 : 1));
  }
  DropFront(chunk.text, chunk.text.size() - rest.size());
}

// Where the last whole record ends, or zero.
size_t ChunkReader::FindCut(Chunk& chunk) const {
  chunk.marks.Clear();
  if (lines_to_skip_ > 0) return 0;
  std::string_view text = chunk.text.view();
  // The LF of a CRLF may be yet to come.
  if (!at_end_ && text.ends_with('\r')) text.remove_suffix(1);
  const auto occurs = [&](std::optional<char> c) { return c && text.contains(*c); };
  if (!occurs(dialect_.quote) && !occurs(dialect_.escape)) {
    return text.rend() - std::find_if(text.rbegin(), text.rend(), IsNewline);
  }
  MarkSeparators(dialect_, text, chunk.marks);
  return EndOfLast(chunk.marks, &Marks::record_ends);
}

// Explains the record after `cut`, which does not end.
void ChunkReader::Fail(Chunk& chunk, size_t cut) {
  done_ = true;
  const std::string_view text = chunk.text.view();
  const size_t after_mark = EndOfLast(chunk.marks, &Marks::field_ends);
  const size_t field = after_mark > cut ? after_mark + dialect_.delimiter.size() - 1 : cut;
  chunk.fault_line = 0;
  if (field < text.size() && text[field] == dialect_.quote && lines_to_skip_ == 0) {
    for (size_t at = cut; at < field; ++at) {
      chunk.fault_line += chunk.marks[at / 64].line_ends >> (at % 64) & 1;
    }
    chunk.fault = InputError(
        "the quote that opens here is not closed {}; close it, or if quotes are data in this file "
        "give --format tsv with --delimiter",
        at_end_ ? "by the end of the file" : "within the limit of " + FormatSize(max_record_size_));
  } else if (at_end_) {
    chunk.fault = InputError("the file ends right after an escape character; is it cut short?");
  } else {
    chunk.fault = RecordTooLarge(max_record_size_);
  }
}

}  // namespace hbulk
