// Values of the types that are not collections, between the input and the bytes that are stored.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "records/habits.h"
#include "records/value/schema.h"
#include "records/value/value.h"

namespace hbulk {

// How well some text suits a type, from best to worst.
enum class Conversion : uint8_t {
  kExact,
  kNull,   // The text is empty, and the type has no empty value.
  kLossy,  // The text fits only when rounded or cut short, as Hive would do.
  kUnfit,
};

using Wide = __int128;

// A number in decimal, as a count of units of 10^-scale.
struct Scaled {
  Wide units = 0;
  Conversion fit = Conversion::kExact;
};

// Digits beyond the scale are rounded half up, or else cut. More than 38 digits are unfit.
Scaled ParseScaled(std::string_view text, int scale, bool rounds, bool takes_exponent);

// Whether the number is within the range of a signed integer of `size` bytes.
inline bool FitsInteger(Wide value, size_t size) {
  const Wide limit = Wide{1} << (8 * size - 1);
  return value >= -limit && value < limit;
}

// The exponent is 38 at most.
inline Wide PowerOfTen(size_t exponent) {
  static constexpr auto kPowers = [] {
    std::array<Wide, 39> powers{1};
    for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
    return powers;
  }();
  return kPowers[exponent];
}

// How a value is read and stored.
struct ValueEncoding {
  StoredForm form = StoredForm::kText;
  bool raw_input = false;  // A binary value comes as its bytes, and not in base64.
  const Habits* habits = &kOwnHabits;
};

bool HasStoredForm(const Type& type, StoredForm form);

// Whether a number or a boolean of this kind becomes a value of the type without being printed. A
// double does not become a decimal in that way, since only its printed digits say what was meant.
bool TakesNumber(const Type& type, Value::Kind kind);

// A short cut for common numbers and dates. Returns true only if `text` fits the type and already
// is its stored text form. False proves nothing.
bool IsStoredAsWritten(const Type& type, std::string_view text);

// Stores the values of one column. The column's type picks the parser once, and the stored form
// says how the parsed value is written. Thread-safe.
class ColumnEncoder {
 public:
  // `type` must outlive the encoder.
  ColumnEncoder(const Type& type, ValueEncoding encoding);

  const Type& type() const { return *type_; }
  StoredForm form() const { return encoding_.form; }
  // Follows Type::members. Within one cell, the members of a collection are always stored as text.
  const ColumnEncoder& member(size_t index) const { return members_[index]; }

  // Appends the stored form of text that is not null, or of a number that TakesNumber allows. After
  // kNull and kUnfit, what it appended means nothing.
  Conversion Append(Value value, Buffer& out) const;

  // Sets `number` if the type is a boolean, an integer or a float. For any other type, leaves
  // `number` as it is and appends the stored form.
  Conversion Parse(std::string_view text, Value& number, Buffer& out) const;

 private:
  using Parser = Conversion (*)(const Type&, const ValueEncoding&, std::string_view, Value&,
                                Buffer&);
  enum class Spaces : uint8_t { kAreData, kAreTrimmed, kAreUnfit };

  const Type* type_;
  ValueEncoding encoding_;
  Parser parser_;
  Spaces spaces_ = Spaces::kAreData;  // Those at either end of the text.
  std::vector<ColumnEncoder> members_;
};

// Reads a scalar that is stored as kHBaseBytes. Sets `number` or appends Hive's text, as
// ColumnEncoder::Parse does.
Conversion ReadHBaseBytes(const Type& type, std::string_view stored, Value& number, Buffer& out);

// Appends a number or a boolean as Hive prints it.
void PrintAsHive(Value number, Buffer& out);

}  // namespace hbulk
