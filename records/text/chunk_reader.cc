#include "records/text/chunk_reader.h"

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

// Just past the last record end, or zero.
size_t EndOfLastRecord(std::span<const Marks> marks) {
  for (size_t word = marks.size(); word-- > 0;) {
    if (marks[word].record_ends != 0) return 64 * word + std::bit_width(marks[word].record_ends);
  }
  return 0;
}

// Just past the last line end, or zero. Unless `text` is whole, the LF of a CRLF may yet come.
size_t EndOfLastLine(std::string_view text, bool is_whole) {
  if (!is_whole && text.ends_with('\r')) text.remove_suffix(1);
  return text.rend() - std::find_if(text.rbegin(), text.rend(), IsLineBreak);
}

}  // namespace

Status RecordTooLarge(size_t max_record_size) {
  return InputError(
      "the record is over the limit of {}, as text or as cells that each repeat the row key; the "
      "limit is a sixteenth of --memory, and 256 MiB at "
      "most",
      FormatSize(max_record_size));
}

Status ChunkReader::SkipLines(size_t count) {
  while (lines_skipped_ < count) {
    HB_ASSIGN(const std::string_view lines, Peek());
    if (lines.empty()) break;
    std::string_view rest = lines;
    for (; lines_skipped_ < count && !rest.empty(); ++lines_skipped_) {
      rest.remove_prefix(rest.find_first_of("\r\n"));
      rest.remove_prefix(rest.starts_with("\r\n") ? 2 : 1);
    }
    ahead_used_ += lines.size() - rest.size();
  }
  return {};
}

Result<std::string_view> ChunkReader::Peek() {
  constexpr size_t kLeastSize = 64 * kKiB;
  constexpr ptrdiff_t kLeastLineEnds = 8;
  ahead_.SetEnd(std::shift_left(ahead_.begin(), ahead_.end(), std::exchange(ahead_used_, 0)));
  const auto has_enough = [&] {
    return ahead_.size() >= kLeastSize &&
           (ahead_.size() > max_record_size_ + 1 ||
            std::ranges::count_if(ahead_, IsLineBreak) >= kLeastLineEnds);
  };
  while (!stream_ended_ && !has_enough())
    HB_TRY(ReadStream(ahead_, std::max(kLeastSize, ahead_.size() / 2)));
  return unread().substr(0, EndOfLastLine(unread(), stream_ended_));
}

void ChunkReader::Begin(Dialect dialect, size_t size, size_t lines) {
  dialect_ = std::move(dialect);
  ahead_used_ += size;
  lines_skipped_ += lines;
}

Status ChunkReader::Next(Chunk& chunk) {
  chunk.dialect = dialect_;
  chunk.lines_skipped = std::exchange(lines_skipped_, 0);
  chunk.fault = {};
  chunk.text.ClearAndTrim(4 * Chunk::kSize);
  size_t cut = 0;
  bool is_final = false;
  while (cut == 0 && !is_final) {
    const bool is_too_long = chunk.text.size() > max_record_size_;
    if (!is_too_long) HB_TRY(ReadMore(chunk.text));
    // The newline that ReadStream supplied must not make a record of a fragment.
    if (at_end() && cut_short_ && !chunk.text.empty()) chunk.text.Resize(chunk.text.size() - 1);
    is_final = at_end() || is_too_long;
    cut = FindCut(chunk, is_final && !(at_end() && cut_short_));
  }
  const bool is_stuck = cut == 0 && !chunk.text.empty();
  if (is_stuck && !at_end()) {
    chunk.fault = RecordTooLarge(max_record_size_);
  } else if (at_end() && cut_short_) {
    chunk.fault = InputError(
        "the pipe ends in the middle of this line, so the program that wrote it may have died; if "
        "the line is whole, end it with a newline, as `| awk 1` does, or name the file itself");
  } else if (is_stuck) {
    chunk.fault = InputError("the file ends right after an escape character; is it cut short?");
  }
  // The search for the end of a stray quote can take in far more records than a chunk should hold.
  if (cut > 2 * Chunk::kSize && !chunk.marks.empty() && chunk.fault.ok()) {
    size_t word = Chunk::kSize / 64;
    while (chunk.marks[word].record_ends == 0) ++word;
    cut = EndOfLastRecord(std::span(chunk.marks).first(word + 1));
    if (chunk.text.view().substr(cut - 1).starts_with("\r\n")) ++cut;
  }
  Cut(chunk, cut);
  done_ = at_end() || !chunk.fault.ok();
  return {};
}

// Keeps the text after the first `size` bytes for the next chunk.
void ChunkReader::Cut(Chunk& chunk, size_t size) {
  const std::string_view tail = chunk.text.view().substr(size);
  if (unread().empty()) {
    ahead_.ClearAndTrim(4 * Chunk::kSize);
    ahead_.Append(tail);
    ahead_used_ = 0;
  } else {
    ahead_used_ -= tail.size();
  }
  chunk.text.Resize(size);
  if (chunk.marks.empty()) return;
  chunk.marks.Resize(DivideUp(size, 64));
  if (size % 64 == 0) return;
  Marks& last = chunk.marks[size / 64];
  for (uint64_t* bits : {&last.field_ends, &last.record_ends, &last.line_ends})
    *bits &= (1ULL << (size % 64)) - 1;
}

Status ChunkReader::ReadStream(Buffer& text, size_t wanted) {
  const size_t start = text.size();
  HB_ASSIGN(const size_t count, stream_->Read({text.Room(wanted), wanted}));
  text.Extend(count);
  if (!std::exchange(stream_started_, true) && text.view().starts_with(kByteOrderMark))
    text.SetEnd(std::shift_left(text.begin(), text.end(), kByteOrderMark.size()));
  stream_ended_ = count < wanted;
  if (stream_ended_ && text.view().ends_with("\n\x1A")) {
    text.Resize(text.size() - 1);  // DOS ends a text file with Ctrl-Z.
    return {};
  }
  if (text.size() > start) last_byte_ = text.view().back();
  if (stream_ended_ && !IsLineBreak(last_byte_)) {
    cut_short_ = is_pipe_;
    text.Push('\n');
  }
  return {};
}

Status ChunkReader::ReadMore(Buffer& text) {
  // Doubling keeps the repeated search of a long record linear.
  const size_t wanted = std::max(Chunk::kSize, text.size() / 2);
  const std::string_view kept = unread().substr(0, wanted);
  text.Append(kept);
  ahead_used_ += kept.size();
  return kept.size() == wanted || stream_ended_ ? Status() : ReadStream(text, wanted);
}

// Where the last whole record ends, or zero.
size_t ChunkReader::FindCut(Chunk& chunk, bool is_final) const {
  chunk.marks.Clear();
  std::string_view text = chunk.text.view();
  text = text.substr(0, EndOfLastLine(text, at_end()));
  const auto occurs = [&](std::optional<char> c) { return c && text.contains(*c); };
  if (!occurs(dialect_.quote) && !occurs(dialect_.escape)) return text.size();
  MarkSeparators(dialect_, text, chunk.marks, is_final);
  return EndOfLastRecord(chunk.marks);
}

}  // namespace hbulk
