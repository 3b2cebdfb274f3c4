#include "records/text/separators.h"

// Highway compiles this file once for each instruction set, and picks one at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "records/text/separators.cc"  // NOLINT(bugprone-suspicious-include)
#include <hwy/foreach_target.h>                          // Must come before highway.h.

#include <hwy/highway.h>

#include "base/text.h"

HWY_BEFORE_NAMESPACE();
namespace hbulk::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A bit for each of 64 bytes that equals `wanted`.
HWY_INLINE uint64_t Match(const char* text, char wanted) {
  const hn::CappedTag<uint8_t, 64> tag;
  const auto pattern = hn::Set(tag, static_cast<uint8_t>(wanted));
  uint64_t bits = 0;
  for (size_t at = 0; at < 64; at += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const uint8_t*>(text + at));
    uint64_t part = 0;
    hn::StoreMaskBits(tag, hn::Eq(bytes, pattern), reinterpret_cast<uint8_t*>(&part));
    bits |= part << at;
  }
  return bits;
}

// Bit i of the result is the parity of bits 0 to i.
HWY_INLINE uint64_t PrefixParity(uint64_t bits) {
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

// Assumes that quotes alternate between opening and closing. Returns false if an opening or closing
// quote stands in the middle of a field, or if final text ends inside quotes.
bool MarkWithVectors(const Dialect& dialect, std::string_view text, Marks* marks, bool is_final) {
  uint64_t after_closing = 0;
  uint64_t after_cr = 0;
  uint64_t may_open = 1;
  uint64_t still_quoted = 0;
  uint64_t strays = 0;
  for (size_t at = 0; at < text.size(); at += 64) {
    const char* block = text.data() + at;
    const uint64_t valid = text.size() - at >= 64 ? UINT64_MAX : (1ULL << (text.size() - at)) - 1;
    const uint64_t cr = Match(block, '\r') & valid;
    const uint64_t lf = Match(block, '\n') & valid;
    const uint64_t separators = (Match(block, dialect.delimiter[0]) & valid) | cr | lf;
    uint64_t quoted = 0;
    if (dialect.quote) {
      const uint64_t quotes = Match(block, *dialect.quote) & valid;
      quoted = PrefixParity(quotes) ^ still_quoted;
      still_quoted = -(quoted >> 63);
      const uint64_t openers_may_follow = separators | quotes;
      strays |= quotes & quoted & ~(openers_may_follow << 1 | may_open);
      may_open = openers_may_follow >> 63;
      const uint64_t closing = quotes & ~quoted;
      strays |= (closing << 1 | after_closing) & valid & ~openers_may_follow;
      after_closing = closing >> 63;
    }
    *marks++ = {separators & ~quoted, (cr | lf) & ~quoted, cr | (lf & ~(cr << 1 | after_cr))};
    after_cr = cr >> 63;
  }
  return strays == 0 && !(is_final && still_quoted != 0);
}

// This function is compiled for each instruction set only to get the bit-counting instructions.
void List(std::span<const Marks> marks, SeparatorLists& lists) {
  constexpr int kUnrolled = 8;
  size_t field_count = 0;
  size_t record_count = 0;
  for (const Marks& mark : marks) {
    field_count += std::popcount(mark.field_ends);
    record_count += std::popcount(mark.record_ends);
  }
  uint32_t* const field_ends = lists.field_ends.Resize(field_count);
  SeparatorLists::RecordEnd* record_end = lists.record_ends.Resize(record_count);
  uint32_t fields = 0;
  uint32_t lines = 0;
  uint32_t base = 0;
  for (const Marks& mark : marks) {
    // Writes some entries too many, into the padding or where the next word overwrites them.
    uint32_t* to = field_ends + fields;
    for (uint64_t bits = mark.field_ends; bits != 0; to += kUnrolled) {
#pragma GCC unroll 8
      for (int i = 0; i < kUnrolled; ++i, bits &= bits - 1) {
        to[i] = base + std::countr_zero(bits | 1ULL << 63);
      }
    }
    for (uint64_t bits = mark.record_ends; bits != 0; bits &= bits - 1) {
      const uint64_t through = bits ^ (bits - 1);
      *record_end++ = {fields + std::popcount(mark.field_ends & through),
                       lines + std::popcount(mark.line_ends & through)};
    }
    fields += std::popcount(mark.field_ends);
    lines += std::popcount(mark.line_ends);
    base += 64;
  }
}

}  // namespace
}  // namespace hbulk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hbulk {

HWY_EXPORT(MarkWithVectors);
HWY_EXPORT(List);

void MarkSeparators(const Dialect& dialect, std::string_view text, Array<Marks>& marks,
                    bool is_final) {
  const bool escapes = dialect.escape && text.contains(*dialect.escape);
  if (escapes || dialect.delimiter.size() > 1 ||
      !HWY_DYNAMIC_DISPATCH(MarkWithVectors)(dialect, text, marks.Resize(DivideUp(text.size(), 64)),
                                             is_final)) {
    MarkSeparatorsPlainly(dialect, text, marks, is_final);
  }
}

namespace {

// How many bytes the escape at the start of `rest` makes data.
size_t EscapedSize(const Dialect& dialect, std::string_view rest) {
  if (rest.size() < 2 || (dialect.hive_escapes && IsLineBreak(rest[1]))) return 0;
  return dialect.escapes_crlf && rest.substr(1).starts_with("\r\n") ? 2 : 1;
}

// Where the quotes that open at `open` end: after the closing one, or else at the first line break
// if the opening one is stray.
size_t EndOfQuotes(const Dialect& dialect, std::string_view text, size_t open, bool is_final) {
  size_t line_break = text.size();
  for (size_t at = open + 1; at < text.size(); ++at) {
    if (text[at] == dialect.escape) {
      at += EscapedSize(dialect, text.substr(at));
    } else if (IsLineBreak(text[at])) {
      line_break = std::min(line_break, at);
    } else if (text[at] == dialect.quote) {
      const std::string_view next = text.substr(++at, dialect.delimiter.size());
      if (next.starts_with(*dialect.quote)) continue;
      // The text may stop in the middle of a delimiter.
      const bool ends_field = dialect.delimiter.starts_with(next) || IsLineBreak(next[0]);
      return ends_field ? at : std::min(line_break, at);
    }
  }
  return is_final ? line_break : text.size();
}

}  // namespace

void MarkSeparatorsPlainly(const Dialect& dialect, std::string_view text, Array<Marks>& marks,
                           bool is_final) {
  std::fill_n(marks.Resize(DivideUp(text.size(), 64)), DivideUp(text.size(), 64), Marks());
  size_t field_start = 0;
  size_t data_end = 0;  // The bytes before it are quoted or escaped.
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    Marks& mark = marks[at / 64];
    const uint64_t bit = 1ULL << (at % 64);
    if (IsLineBreak(c)) {
      // An escaped CR is no part of the line end that follows it.
      const bool is_data = c == '\r' && at + 1 == data_end && text.substr(at).starts_with("\r\n");
      const bool completes_crlf = c == '\n' && at > 0 && text[at - 1] == '\r' && at != data_end;
      if (!is_data && !completes_crlf) mark.line_ends |= bit;
      if (at < data_end) continue;
      mark.field_ends |= bit;
      mark.record_ends |= bit;
      field_start =
          at + 1 + (text.substr(at + 1).starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
    } else if (at < data_end) {
      continue;
    } else if (c == dialect.escape) {
      data_end = at + 1 + EscapedSize(dialect, text.substr(at));
    } else if (c == dialect.quote && (at == field_start || text.substr(0, at) == kByteOrderMark)) {
      data_end = EndOfQuotes(dialect, text, at, is_final);
    } else if (c == dialect.delimiter[0] && text.substr(at).starts_with(dialect.delimiter)) {
      mark.field_ends |= bit;
      field_start = data_end = at + dialect.delimiter.size();
    }
  }
}

void ListSeparators(std::span<const Marks> marks, SeparatorLists& lists) {
  HWY_DYNAMIC_DISPATCH(List)(marks, lists);
}

}  // namespace hbulk
#endif
