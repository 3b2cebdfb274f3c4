// 64-bit XXH3, as `xxhsum -H3` computes it, on the widest vectors that the processor has.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct XXH3_state_s;

namespace hbulk {

uint64_t Hash(std::string_view bytes);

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
