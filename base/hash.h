#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct XXH3_state_s;

namespace hbulk {

// 64-bit XXH3, as `xxhsum -H3` computes it, on the widest vectors that the processor has.
uint64_t Hash(std::string_view bytes);

// Fills `digits`, which are 32 at most, with the first lower-case hex digits of the MD5 of `bytes`.
void PutMd5(std::string_view bytes, std::span<char> digits);

// The n-th output of the SplitMix64 generator from `seed`. Each n gives a different output.
constexpr uint64_t SplitMix(uint64_t seed, uint64_t n) {
  uint64_t bits = seed + (n + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

// Hash of bytes that arrive in pieces.
class Hasher {
 public:
  Hasher();
  void Add(std::string_view bytes);
  std::string HexDigest() const;

 private:
  struct Free {
    void operator()(XXH3_state_s* state) const;
  };
  std::unique_ptr<XXH3_state_s, Free> state_;
};

}  // namespace hbulk
