// Hashes, and the functions that write bytes and numbers in other bases.
#include <libdeflate.h>
#include <md5.h>
#include <sha1.h>
#include <sha2.h>

#include <bit>
#include <cctype>
#include <cmath>

#include "base/base64.h"
#include "base/text.h"
#include "records/expression/functions/function.h"

namespace hbulk {
namespace {

Value KeepHex(Frame& frame, std::span<const uint8_t> bytes, std::string_view digits) {
  Buffer& text = frame.Draft();
  char* to = text.Extend(2 * bytes.size());
  for (const uint8_t byte : bytes) to = Put(Put(to, digits[byte >> 4]), digits[byte & 15]);
  return frame.Keep(text.view());
}

std::span<const uint8_t> BytesIn(Value value) {
  return {reinterpret_cast<const uint8_t*>(value.text().data()), value.text().size()};
}

template <typename State, size_t kSize, auto kStart, auto kAdd, auto kFinish>
Value Digest(Frame& frame, Value value) {
  State state;
  std::array<uint8_t, kSize> digest{};
  kStart(&state);
  kAdd(&state, BytesIn(value).data(), value.text().size());
  kFinish(digest.data(), &state);
  return KeepHex(frame, digest, "0123456789abcdef");
}

Result<Term> BindSha2(Call& call) {
  const Value given = call[1]->constant.value_or(Value());
  const int64_t bits = given.is_null() ? -1 : given.integer();
  if (bits == 0 || bits == 256)
    return BindStrict<StringType, Digest<SHA2_CTX, 32, SHA256Init, SHA256Update, SHA256Final>>(
        call);
  if (bits == 384)
    return BindStrict<StringType, Digest<SHA2_CTX, 48, SHA384Init, SHA384Update, SHA384Final>>(
        call);
  if (bits == 512)
    return BindStrict<StringType, Digest<SHA2_CTX, 64, SHA512Init, SHA512Update, SHA512Final>>(
        call);
  return UsageError("sha2 takes 256, 384 or 512 bits");
}

Value Crc32Of(Frame& /*frame*/, Value value) {
  return Value::Integer(libdeflate_crc32(0, value.text().data(), value.text().size()));
}

// Java's hashCode of Hive's own class for the type.
uint32_t HashOf(Value value, const Type& type) {
  if (value.is_null()) return 0;
  const auto fold = [](uint64_t bits) { return static_cast<uint32_t>(bits >> 32 ^ bits); };
  if (type.kind == Type::Kind::kFloat) {
    const double real =
        std::isnan(value.real()) ? std::numeric_limits<double>::quiet_NaN() : value.real();
    return type.size == 4 ? std::bit_cast<uint32_t>(static_cast<float>(real))
                          : fold(std::bit_cast<uint64_t>(real));
  }
  if (!value.is_text())
    return type.size == 8 ? fold(value.integer()) : static_cast<uint32_t>(value.integer());
  uint32_t hash = type.kind == Type::Kind::kString ? 0 : 1;
  for (const char byte : value.text()) hash = 31 * hash + static_cast<int8_t>(byte);
  return hash;
}

Result<Term> BindHash(Call& call) {
  for (const Term& part : call.arguments) {
    if (part->type.kind > Type::Kind::kDate || part->type.kind == Type::Kind::kDecimal)
      return UsageError("hbulk lacks hash of the type {}; cast it to string",
                        part->type.ToString());
  }
  return MakeTerm(IntType(), call.arguments, [parts = call.arguments](Frame& frame) {
    uint32_t hash = 0;
    for (const Term& part : parts) hash = 31 * hash + HashOf(part->evaluate(frame), part->type);
    return Value::Integer(static_cast<int32_t>(hash));
  });
}

Value KeepInBase(Frame& frame, uint64_t number, int base) {
  std::array<char, 64> digits{};
  char* const end = std::to_chars(digits.begin(), digits.end(), number, base).ptr;
  std::transform(digits.begin(), end, digits.begin(), [](char c) { return std::toupper(c); });
  return frame.Keep(std::string_view(digits.begin(), end));
}

Result<Term> BindHex(Call& call) {
  if (call[0]->type.kind == Type::Kind::kInteger) {
    const auto hex = [](Frame& frame, Value number) {
      return KeepInBase(frame, number.integer(), 16);
    };
    return Strict(StringType(), hex, call[0]);
  }
  HB_TRY(CastAll(call.arguments, StringType()));
  const auto hex = [](Frame& frame, Value bytes) {
    return KeepHex(frame, BytesIn(bytes), "0123456789ABCDEF");
  };
  return Strict(StringType(), hex, call[0]);
}

// An odd number of digits counts as if it started with a zero.
Value Unhex(Frame& frame, Value value) {
  Buffer& bytes = frame.Draft();
  for (std::string_view rest = value.text(); !rest.empty();) {
    const char* const end = rest.begin() + (2 - rest.size() % 2);
    uint8_t byte = 0;
    if (rest[0] == '-' || rest[0] == '+')
      return frame.Fail(InputError("{} has a sign among its hex digits", Quote(value.text())));
    if (std::from_chars(rest.begin(), end, byte, 16).ptr != end) return {};
    bytes.Push(static_cast<char>(byte));
    rest = {end, rest.end()};
  }
  return frame.Keep(bytes.view());
}

// Reads digits up to the first character that is none.
Value Rebase(Frame& frame, Value value, Value from, Value to) {
  const std::string_view text = value.text();
  uint64_t number = 0;
  if (std::min(from.integer(), to.integer()) < 2 || std::max(from.integer(), to.integer()) > 36 ||
      text.empty() || text[0] == '-' ||
      std::from_chars(text.begin(), text.end(), number, static_cast<int>(from.integer())).ec ==
          std::errc::result_out_of_range) {
    return frame.Fail(InputError(
        "conv takes bases from 2 to 36, and a number that has no sign and fits 64 bits, unlike {}",
        Quote(text)));
  }
  return KeepInBase(frame, number, static_cast<int>(to.integer()));
}

Value ToBase64(Frame& frame, Value value) {
  Buffer& text = frame.Draft();
  AppendBase64(value.text(), text);
  return frame.Keep(text.view());
}

Value FromBase64(Frame& frame, Value value) {
  Buffer& bytes = frame.Draft();
  if (AppendFromBase64(value.text(), bytes)) return frame.Keep(bytes.view());
  return frame.Fail(InputError("{} is not base64", Quote(value.text())));
}

constexpr auto kHashFunctions = std::to_array<Function>({
    {"hash", "x*", BindHash},
    {"md5", "b", BindStrict<StringType, Digest<MD5_CTX, 16, MD5Init, MD5Update, MD5Final>>},
    {"sha1,sha", "b",
     BindStrict<StringType, Digest<SHA1_CTX, 20, SHA1Init, SHA1Update, SHA1Final>>},
    {"sha2", "bi", BindSha2},
    {"crc32", "b", BindStrict<BigintType, Crc32Of>},
    {"hex", "x", BindHex},
    {"unhex", "s", BindStrict<BinaryType, Unhex>},
    {"conv", "sii", BindStrict<StringType, Rebase>},
    {"base64", "b", BindStrict<StringType, ToBase64>},
    {"unbase64", "s", BindStrict<BinaryType, FromBase64>},
});

}  // namespace

std::span<const Function> HashFunctions() { return kHashFunctions; }

}  // namespace hbulk
