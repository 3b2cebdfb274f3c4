// Hive's rules for turning one type into another, and for the type that several values share.
#pragma once

#include "records/expression/term.h"

namespace hbulk {

// As CAST: a value that does not fit is null, or is rounded or cut. Fails for a pair of types that
// has no cast.
Result<Term> CastTo(const Term& term, const Type& type);

// As CastTo, but a value that does not fit makes a bad record unless the job is lenient.
Result<Term> FitTo(const Term& term, const Type& type);

// The type of a CASE or an array that has these values.
Result<Type> CommonType(std::span<const Term> terms);

// The type in which these values are compared.
Result<Type> ComparisonType(std::span<const Term> terms);

// Casts each term to the type.
Status CastAll(std::span<Term> terms, const Type& type);

// Orders two values of a type that is no collection. Neither may be null. NaN is the greatest
// number and equals itself, and the two zeros are equal.
std::weak_ordering CompareValues(Value left, Value right, const Type& type);

// Casts a string to a boolean, a number or a time.
Value ValueOfText(Frame& frame, std::string_view text, const Type& to);

// Appends a value that is no collection, as a cast to string gives it.
void AppendAsString(Value value, const Type& type, Buffer& out);

// Keeps the low bytes that an integer type has, as Java's narrowing does.
inline int64_t WrapInteger(uint64_t value, size_t size) {
  const size_t unused = 64 - 8 * size;
  return static_cast<int64_t>(value << unused) >> unused;
}

// As Java's cast of a double to long: NaN is zero, and a number out of range is the nearest limit.
int64_t SaturateToLong(double value);

}  // namespace hbulk
