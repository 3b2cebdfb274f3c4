#pragma once

#include <cstdint>
#include <span>

namespace hbulk {

// A symbol's bits, in the order in which deflate writes them. An unused symbol has size zero.
struct HuffmanCode {
  uint16_t bits;
  uint8_t size;
};

// Fills `codes` with a complete, canonical code for symbols that occur `counts` times. No code is
// longer than `max_size` bits, which must leave room for all symbols, of which there are 2 to 512.
void MakeHuffmanCodes(std::span<const uint32_t> counts, int max_size, std::span<HuffmanCode> codes);

}  // namespace hbulk
