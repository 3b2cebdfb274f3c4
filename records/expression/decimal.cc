#include "records/expression/decimal.h"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <charconv>
#include <limits>

#include "records/value/exact_text.h"

namespace hbulk {
namespace {

constexpr int kMaxDigits = 38;

// A quotient needs 38 digits of the dividend, and 76 zeros after them.
using Huge = boost::multiprecision::int512_t;

Huge HugePowerOfTen(int exponent) {
  Huge power = PowerOfTen(exponent % kMaxDigits);
  for (int i = 0; i < exponent / kMaxDigits; ++i) power *= PowerOfTen(kMaxDigits);
  return power;
}

template <typename T>
T DivideHalfUp(const T& dividend, const T& divisor) {
  const T quotient = dividend / divisor;
  const T rest = dividend % divisor;
  const T rest_size = rest < 0 ? T(-rest) : rest;
  if (rest_size < (divisor < 0 ? T(-divisor) : divisor) - rest_size) return quotient;
  return quotient + ((dividend < 0) == (divisor < 0) ? 1 : -1);
}

// Requires a divisor that is not zero, and operands of the same scale unless they are multiplied.
template <typename T>
T Exactly(Arithmetic operation, const T& left, const T& right) {
  switch (operation) {
    case Arithmetic::kAdd:
      return left + right;
    case Arithmetic::kSubtract:
      return left - right;
    case Arithmetic::kMultiply:
      return left * right;
    case Arithmetic::kModulo:
      return (left % right + right) % right;
    default:
      return left % right;
  }
}

// Hive rounds every result to 38 digits, and only then to the result's type. A product that loses a
// digit in the first step is null.
std::optional<Wide> Narrowed(const Huge& units, int scale, const Type& type, bool may_round) {
  int dropped = std::max(scale - kMaxDigits, 0);
  for (Huge limit = HugePowerOfTen(kMaxDigits + dropped); abs(units) >= limit; limit *= 10)
    ++dropped;
  if (dropped > scale || (!may_round && dropped > 0 && units % HugePowerOfTen(dropped) != 0))
    return std::nullopt;
  const auto rounded = static_cast<Wide>(DivideHalfUp(units, HugePowerOfTen(dropped)));
  return Rescale({rounded, scale - dropped}, type);
}

}  // namespace

Type TypeOfDecimalResult(Arithmetic operation, const Type& left, const Type& right) {
  const uint32_t left_whole = left.size - left.scale;
  const uint32_t right_whole = right.size - right.scale;
  uint32_t whole = std::max(left_whole, right_whole);
  uint32_t scale = std::max(left.scale, right.scale);
  switch (operation) {
    case Arithmetic::kAdd:
    case Arithmetic::kSubtract:
      ++whole;
      break;
    case Arithmetic::kMultiply:
      whole = left_whole + right_whole + 1;
      scale = left.scale + right.scale;
      break;
    case Arithmetic::kDivide:
      whole = left_whole + right.scale;
      scale = std::max(6U, left.scale + right.size + 1);
      break;
    case Arithmetic::kRemainder:
      whole = std::min(left_whole, right_whole);
      break;
    case Arithmetic::kModulo:
      return {Type::Kind::kDecimal, std::min<uint32_t>(whole + scale, kMaxDigits), scale};
  }
  if (whole + scale <= kMaxDigits) return {Type::Kind::kDecimal, whole + scale, scale};
  const uint32_t left_over = kMaxDigits - std::min<uint32_t>(whole, kMaxDigits);
  return {Type::Kind::kDecimal, kMaxDigits, std::max(left_over, std::min(scale, 6U))};
}

std::optional<Wide> Calculate(Arithmetic operation, Decimal left, Decimal right, const Type& type) {
  if (operation >= Arithmetic::kDivide && right.units == 0) return std::nullopt;
  if (operation == Arithmetic::kDivide) {
    const Huge dividend = Huge(left.units) * HugePowerOfTen(kMaxDigits + right.scale - left.scale);
    return Narrowed(DivideHalfUp(dividend, Huge(right.units)), kMaxDigits, type, true);
  }
  const bool multiplies = operation == Arithmetic::kMultiply;
  const int scale = multiplies ? left.scale + right.scale : std::max(left.scale, right.scale);
  const Wide left_factor = multiplies ? 1 : PowerOfTen(scale - left.scale);
  const Wide right_factor = multiplies ? 1 : PowerOfTen(scale - right.scale);
  // A type of fewer than 38 digits has room for the exact result.
  if (operation < Arithmetic::kDivide && type.size < kMaxDigits)
    return Exactly<Wide>(operation, left.units * left_factor, right.units * right_factor);
  const Huge exact =
      Exactly<Huge>(operation, Huge(left.units) * left_factor, Huge(right.units) * right_factor);
  return Narrowed(exact, scale, type, !multiplies);
}

std::optional<Wide> Rescale(Decimal number, const Type& type) {
  const int scale = static_cast<int>(type.scale);
  number = RoundTo(number, scale);
  if (number.units == 0) return 0;
  const int digits_left = static_cast<int>(type.size) - (scale - number.scale);
  if (digits_left <= 0) return std::nullopt;
  const Wide limit = PowerOfTen(digits_left);
  if (number.units <= -limit || number.units >= limit) return std::nullopt;
  return number.units * PowerOfTen(scale - number.scale);
}

Decimal RoundTo(Decimal number, int scale) {
  if (scale >= number.scale) return number;
  if (number.scale - scale > kMaxDigits) return {0, scale};
  return {DivideHalfUp(number.units, PowerOfTen(number.scale - scale)), scale};
}

Decimal Normalized(Decimal number) {
  for (; number.scale > 0 && number.units % 10 == 0; --number.scale) number.units /= 10;
  return number;
}

Type TypeThatHolds(Decimal number) {
  uint32_t digits = 1;
  for (Wide rest = number.units / 10; rest != 0; rest /= 10) ++digits;
  const auto scale = static_cast<uint32_t>(number.scale);
  return {Type::Kind::kDecimal, std::max(digits, scale), scale};
}

Type AsDecimalType(const Type& type) {
  if (type.kind == Type::Kind::kDecimal) return type;
  return TypeThatHolds({Wide{1} << (8 * type.size - 1), 0});
}

template <std::floating_point T>
T ToReal(Decimal number) {
  // One division is exact enough if the type holds both of its operands exactly.
  constexpr Wide kExact = Wide{1} << std::numeric_limits<T>::digits;
  if (number.units > -kExact && number.units < kExact && number.scale >= 0 && number.scale <= 10) {
    return static_cast<T>(static_cast<int64_t>(number.units)) /
           static_cast<T>(static_cast<int64_t>(PowerOfTen(number.scale)));
  }
  std::array<char, kMaxExactText + 8> text{};
  char* const mark = Put(PutDecimal(text.data(), number.units, 0), 'e');
  T real = 0;
  std::from_chars(text.data(), std::to_chars(mark, text.end(), -number.scale).ptr, real);
  return real;
}

template float ToReal(Decimal number);
template double ToReal(Decimal number);

}  // namespace hbulk
