// Hive's arithmetic on decimals. It rounds half up, and a result with too many digits is null.
#pragma once

#include <optional>

#include "records/value/scalar.h"

namespace hbulk {

struct Decimal {
  Wide units;  // Of 10^-scale.
  int scale;
};

enum class Arithmetic : uint8_t { kAdd, kSubtract, kMultiply, kDivide, kRemainder, kModulo };

// Both operands must be decimal types.
Type TypeOfDecimalResult(Arithmetic operation, const Type& left, const Type& right);

// Each returns units of the type, or nothing if the result does not fit or the divisor is zero.
std::optional<Wide> Calculate(Arithmetic operation, Decimal left, Decimal right, const Type& type);
std::optional<Wide> Rescale(Decimal number, const Type& type);

// Rounds to `scale` digits after the point. A negative scale rounds to tens, hundreds and so on.
Decimal RoundTo(Decimal number, int scale);

// Drops the zeros at the end of the fraction.
Decimal Normalized(Decimal number);

// The narrowest decimal type that holds the number with its scale.
Type TypeThatHolds(Decimal number);

// The decimal type that holds every value of an integer or decimal type.
Type AsDecimalType(const Type& type);

// Correctly rounded.
template <std::floating_point T>
T ToReal(Decimal number);

}  // namespace hbulk
