// A gzip member (RFC 1952) that holds one deflate block with codes of its own (RFC 1951).
#include <libdeflate.h>

#include <array>
#include <vector>

#include "base/hot_loop.h"
#include "hfile/matches/huffman.h"
#include "hfile/matches/match_writers.h"

namespace hbulk {
namespace {

// Both of deflate's alphabets in one: literals, the end of the block, match sizes, and distances.
constexpr uint32_t kEndOfBlock = 256;
constexpr uint32_t kFirstSize = 257;
constexpr uint32_t kFirstDistance = 286;
constexpr uint32_t kSymbols = kFirstDistance + 30;

// A symbol in the low 12 bits, then the number of its extra bits in 4 bits, then those bits.
using Token = uint32_t;

constexpr Token MakeToken(uint32_t symbol, uint32_t extra_size, uint32_t extra) {
  return symbol | extra_size << 12 | extra << 16;
}
constexpr uint32_t SymbolOf(Token token) { return token & 0xFFF; }

// A size or a distance is coded like a floating-point number, whose symbol keeps `kept` bits.
Token RangeToken(uint32_t first_symbol, uint32_t kept, uint32_t value) {
  const uint32_t extra_size = std::bit_width(value >> kept);
  return MakeToken(first_symbol + (extra_size << (kept - 1)) + (value >> extra_size), extra_size,
                   value & ((1U << extra_size) - 1));
}

Token* PutLiteralTokens(Token* __restrict to, std::string_view bytes) {
  constexpr size_t kStep = 16;
  const auto* __restrict from = reinterpret_cast<const uint8_t*>(bytes.data());
  size_t at = 0;
  do {
    for (size_t i = 0; i < kStep; ++i) to[at + i] = from[at + i];
    at += kStep;
  } while (at < bytes.size());
  return to + bytes.size();
}

void Tokenize(std::string_view text, std::span<const Match> matches, Array<Token>& tokens) {
  Token* to = tokens.Room(text.size() + 16);
  uint32_t done = 0;
  for (const Match match : matches) {
    to = PutLiteralTokens(to, {text.data() + done, match.start - done});
    const Token distance = RangeToken(kFirstDistance, 2, match.distance - 1);
    // The size 258 has a symbol of its own, which is not worth a special case.
    for (uint32_t rest = match.size; rest > 0;) {
      const uint32_t size = rest > 257 ? 255 : rest;
      *to++ = RangeToken(kFirstSize, 3, size - 3);
      *to++ = distance;
      rest -= size;
    }
    done = match.end();
  }
  to = PutLiteralTokens(to, text.substr(done));
  *to++ = kEndOfBlock;
  tokens.SetEnd(to);
}

template <size_t kCount>
std::array<uint32_t, kCount> CountSymbols(std::span<const Token> tokens) {
  std::array<uint32_t, kCount> counts{};
  for (const Token token : tokens) ++counts[SymbolOf(token)];
  return counts;
}

// Writes bits from the lowest up, to padded memory.
class BitWriter {
 public:
  explicit BitWriter(char* to) : to_(to) {}

  void Write(uint64_t bits, uint32_t size) {
    Add(bits, size);
    Flush();
  }

  void Write(std::span<const Token> tokens, std::span<const HuffmanCode> codes) {
    BitWriter local = *this;  // Stays in registers.
    const auto add = [&](Token token) {
      const HuffmanCode code = codes[SymbolOf(token)];
      local.Add(code.bits | token >> 16 << code.size, code.size + (token >> 12 & 15));
    };
    // Two tokens take at most 48 bits.
    for (; tokens.size() >= 2; tokens = tokens.subspan(2)) {
      add(tokens[0]);
      add(tokens[1]);
      local.Flush();
    }
    if (!tokens.empty()) add(tokens[0]);
    local.Flush();
    *this = local;
  }

  char* end() const { return to_ + DivideUp(count_, 8); }

 private:
  void Add(uint64_t bits, uint32_t size) {
    pending_ |= bits << count_;
    count_ += size;
  }
  void Flush() {
    Put(to_, pending_);
    to_ += count_ / 8;
    pending_ >>= count_ & ~7U;
    count_ %= 8;
  }

  char* to_;
  uint64_t pending_ = 0;
  uint32_t count_ = 0;
};

// The block's header gives each code's size, with runs shortened, in a third Huffman code.
void WriteCodeSizes(std::span<const HuffmanCode> codes, BitWriter& bits) {
  std::vector<Token> tokens;
  for (size_t at = 0; at < codes.size();) {
    const uint8_t size = codes[at].size;
    uint32_t run = 1;
    while (at + run < codes.size() && codes[at + run].size == size && run < 138) ++run;
    if (size == 0 && run >= 3) {
      tokens.push_back(run >= 11 ? MakeToken(18, 7, run - 11) : MakeToken(17, 3, run - 3));
    } else if (at > 0 && codes[at - 1].size == size && run >= 3) {
      run = std::min(run, 6U);
      tokens.push_back(MakeToken(16, 2, run - 3));
    } else {
      run = 1;
      tokens.push_back(size);
    }
    at += run;
  }
  constexpr std::array kOrder = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
  std::array<HuffmanCode, kOrder.size()> size_codes{};
  MakeHuffmanCodes(CountSymbols<kOrder.size()>(tokens), 7, size_codes);
  bits.Write(kFirstDistance - kFirstSize, 5);
  bits.Write(kSymbols - kFirstDistance - 1, 5);
  bits.Write(kOrder.size() - 4, 4);
  for (const int symbol : kOrder) bits.Write(size_codes[symbol].size, 3);
  bits.Write(tokens, size_codes);
}

}  // namespace

HB_HOT_LOOP void AppendGzip(std::string_view text, std::span<const Match> matches, Buffer& out) {
  Array<Token> tokens;
  Tokenize(text, matches, tokens);
  const auto counts = CountSymbols<kSymbols>(tokens);
  std::array<HuffmanCode, kSymbols> codes{};
  MakeHuffmanCodes(std::span(counts).first(kFirstDistance), 15,
                   std::span(codes).first(kFirstDistance));
  MakeHuffmanCodes(std::span(counts).subspan(kFirstDistance), 15,
                   std::span(codes).subspan(kFirstDistance));

  constexpr std::string_view kHeader("\x1F\x8B\x08\0\0\0\0\0\0\xFF", 10);
  BitWriter bits(PutBytes(out.Room(3 * tokens.size() + kKiB), kHeader));
  bits.Write(0b101, 3);  // This is the last block, and it has codes of its own.
  WriteCodeSizes(codes, bits);
  bits.Write(tokens, codes);
  char* const to = Put<uint32_t>(bits.end(), libdeflate_crc32(0, text.data(), text.size()));
  out.SetEnd(Put<uint32_t>(to, text.size()));
}

}  // namespace hbulk
