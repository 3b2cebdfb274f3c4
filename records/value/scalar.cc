#include "records/value/scalar.h"

#include <charconv>
#include <cmath>

#include "base/base64.h"
#include "base/format.h"
#include "base/text.h"
#include "records/value/civil_time.h"
#include "records/value/exact_text.h"

namespace hbulk {
namespace {

using Kind = Type::Kind;

void AppendBigEndian(Wide value, size_t size, Buffer& out) {
  for (char* to = out.Extend(size); size-- > 0; value >>= 8) to[size] = static_cast<char>(value);
}

Wide FromBigEndian(std::string_view bytes) {
  Wide value = static_cast<int8_t>(bytes[0]) < 0 ? -1 : 0;
  for (const uint8_t byte : bytes) value = value * 256 + byte;
  return value;
}

void AppendScaled(Wide units, size_t scale, Buffer& out) {
  out.SetEnd(PutDecimal(out.Room(kMaxExactText), units, scale));
}

// Returns false if the number has too many digits for the type.
bool StoreDecimal(const Type& type, StoredForm form, Wide units, Buffer& out) {
  const Wide limit = PowerOfTen(type.size);
  if (units <= -limit || units >= limit) return false;
  if (form == StoredForm::kText) {
    AppendScaled(units, type.scale, out);
    return true;
  }
  size_t size = 1;  // The fewest bytes that keep the sign, as in Java's BigInteger.
  while (units >> (8 * size - 1) != (units < 0 ? -1 : 0)) ++size;
  out.AppendBig<int32_t>(type.scale);
  AppendBigEndian(units, size, out);
  return true;
}

// Requires a number of the type's own kind.
void StoreNumber(const Type& type, const ValueEncoding& encoding, Value number, Buffer& out) {
  if (encoding.form == StoredForm::kText) {
    PrintAsHive(number, out);
  } else if (number.kind() == Value::Kind::kBoolean) {
    out.Push(number.boolean() ? encoding.habits->true_byte : '\0');
  } else if (number.kind() == Value::Kind::kInteger) {
    AppendBigEndian(number.integer(), type.size, out);
  } else if (number.kind() == Value::Kind::kFloat) {
    out.AppendBig<uint32_t>(std::bit_cast<uint32_t>(static_cast<float>(number.real())));
  } else {
    out.AppendBig<uint64_t>(std::bit_cast<uint64_t>(number.real()));
  }
}

// Turns an integer into an integer, a float or a decimal, as ColumnEncoder::Parse turns text.
// Returns false if the integer is too large for the type.
bool CastInteger(const Type& type, StoredForm form, int64_t integer, Value& number, Buffer& out) {
  if (type.kind == Kind::kDecimal) {
    Wide units = 0;
    return !__builtin_mul_overflow(integer, PowerOfTen(type.scale), &units) &&
           StoreDecimal(type, form, units, out);
  }
  if (type.kind == Kind::kFloat) {
    number = type.size == 4 ? Value::Real(static_cast<float>(integer))
                            : Value::Real(static_cast<double>(integer));
    return true;
  }
  number = Value::Integer(integer);
  return FitsInteger(integer, type.size);
}

// This also parses a type such as "double from int".
Conversion ParseWhole(const Type& type, const ValueEncoding& encoding, std::string_view text,
                      Value& number, Buffer& out) {
  const size_t size = type.read_size != 0 ? type.read_size : type.size;
  const bool javas = encoding.habits->java_integers;
  if (javas && std::string_view(size == 8 ? "lLfFdD" : "fFdD").contains(text.back()))
    text.remove_suffix(1);
  const std::optional<int64_t> plain = ParseInteger<int64_t>(text);
  const Scaled whole = plain ? Scaled{*plain} : ParseScaled(text, 0, false, javas);
  const bool fits =
      FitsInteger(whole.units, size) &&
      CastInteger(type, encoding.form, static_cast<int64_t>(whole.units), number, out);
  return fits ? whole.fit : Conversion::kUnfit;
}

Conversion ParseDecimal(const Type& type, const ValueEncoding& encoding, std::string_view text,
                        Value& /*number*/, Buffer& out) {
  const Scaled scaled = ParseScaled(text, static_cast<int>(type.scale), true, true);
  return StoreDecimal(type, encoding.form, scaled.units, out) ? scaled.fit : Conversion::kUnfit;
}

// As Java 19 and later print it: the shortest digits, with at least one after the point.
template <std::floating_point T>
void AppendAsJava(T value, Buffer& out) {
  if (std::isnan(value)) return out.Append("NaN");
  if (std::isinf(value)) return out.Append(value < 0 ? "-Infinity" : "Infinity");
  constexpr size_t kRoom = 48;
  const bool plain = value == 0 || (std::abs(value) >= T{1e-3} && std::abs(value) < T{1e7});
  char* const start = out.Room(kRoom);
  const std::string_view text(
      start, std::to_chars(start, start + kRoom, value,
                           plain ? std::chars_format::fixed : std::chars_format::scientific)
                 .ptr);
  const std::string_view digits = plain ? text : text.substr(0, text.find('e'));
  const int power = plain ? 0 : *ParseInteger<int>(text.substr(digits.size() + 2));
  const bool small = std::abs(value) < 1;
  out.Extend(digits.size());
  if (!digits.contains('.')) out.Append(".0");
  if (!plain) out.Append(StrFormat("E{}", small ? -power : power));
}

template <std::floating_point T>
Conversion ParseFloat(const Type& /*type*/, const ValueEncoding& encoding, std::string_view text,
                      Value& number, Buffer& /*out*/) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const bool is_word = !text.empty() && text.back() > '9';
  if (is_word && text != "NaN" && text != "Infinity" && text != "-Infinity") {
    // Java's literals may end in their type's letter.
    if (!encoding.habits->java_floats || text.size() < 2 || text[text.size() - 2] > '9' ||
        !std::string_view("fFdD").contains(text.back())) {
      return Conversion::kUnfit;
    }
    text.remove_suffix(1);
  }
  T value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (end != text.end() || error == std::errc::invalid_argument) return Conversion::kUnfit;
  if (error != std::errc()) value = static_cast<T>(std::strtod(std::string(text).c_str(), nullptr));
  number = Value::Real(value);
  return error == std::errc() ? Conversion::kExact : Conversion::kLossy;
}

Conversion ParseBoolean(const Type& /*type*/, const ValueEncoding& /*encoding*/,
                        std::string_view text, Value& number, Buffer& /*out*/) {
  number = Value::Boolean(SameName(text, "true"));
  return number.boolean() || SameName(text, "false") ? Conversion::kExact : Conversion::kUnfit;
}

Conversion ParseTime(const Type& type, const ValueEncoding& encoding, std::string_view text,
                     Value& /*number*/, Buffer& out) {
  const std::optional<CivilTime> time = CivilTime::Parse(text);
  if (!time || time->offset_minutes || (time->time_mark == 0) != (type.kind == Kind::kDate) ||
      (time->time_mark == 'T' && !encoding.habits->allow_t_in_time)) {
    return Conversion::kUnfit;
  }
  const auto append = [&](char mark, unsigned number) {
    char* to = out.Extend(3);
    to[0] = mark;
    to[1] = static_cast<char>('0' + number / 10);
    to[2] = static_cast<char>('0' + number % 10);
  };
  out.Append(text.substr(0, 4));
  append('-', static_cast<unsigned>(time->date.month()));
  append('-', static_cast<unsigned>(time->date.day()));
  if (type.kind == Kind::kDate) return Conversion::kExact;
  append(' ', time->hour);
  append(':', time->minute);
  append(':', time->second);
  if (!time->fraction.empty() || encoding.habits->always_fraction) {
    out.Push('.');
    out.Append(time->fraction.empty() ? "0" : time->fraction);
  }
  return Conversion::kExact;
}

Conversion ParseString(const Type& /*type*/, const ValueEncoding& /*encoding*/,
                       std::string_view text, Value& /*number*/, Buffer& out) {
  out.Append(text);
  return Conversion::kExact;
}

Conversion ParseLimitedText(const Type& type, const ValueEncoding& /*encoding*/,
                            std::string_view text, Value& /*number*/, Buffer& out) {
  size_t end = 0;
  size_t characters = 0;
  for (; end < text.size(); ++end) {
    const bool starts_one = (static_cast<uint8_t>(text[end]) & 0xC0) != 0x80;
    if (starts_one && characters++ == type.size) break;
  }
  out.Append(text.substr(0, end));
  for (; type.kind == Kind::kChar && characters < type.size; ++characters) out.Push(' ');
  return text.find_first_not_of(' ', end) == std::string_view::npos ? Conversion::kExact
                                                                    : Conversion::kLossy;
}

Conversion ParseBytes(const Type& /*type*/, const ValueEncoding& encoding, std::string_view text,
                      Value& /*number*/, Buffer& out) {
  Buffer decoded;
  const bool is_base64 = !encoding.raw_input && AppendFromBase64(text, decoded);
  const std::string_view bytes = is_base64 ? decoded.view() : text;
  if (encoding.form == StoredForm::kHBaseBytes) {
    out.Append(bytes);
  } else if (encoding.habits->bytes_as_hex) {
    out.Append(Hex(bytes, " "));
  } else {
    AppendBase64(bytes, out);
  }
  return is_base64 || encoding.raw_input || encoding.habits->allow_non_base64 ? Conversion::kExact
                                                                              : Conversion::kLossy;
}

auto ParserOf(const Type& type) {
  if (type.read_size != 0) return &ParseWhole;
  switch (type.kind) {
    case Kind::kChar:
    case Kind::kVarchar:
      return &ParseLimitedText;
    case Kind::kBinary:
      return &ParseBytes;
    case Kind::kBoolean:
      return &ParseBoolean;
    case Kind::kInteger:
      return &ParseWhole;
    case Kind::kFloat:
      return type.size == 4 ? &ParseFloat<float> : &ParseFloat<double>;
    case Kind::kDecimal:
      return &ParseDecimal;
    case Kind::kDate:
    case Kind::kTimestamp:
      return &ParseTime;
    default:
      return &ParseString;
  }
}

bool IsTrimmed(const Type& type, const Habits& habits) {
  if (type.kind == Kind::kFloat && type.read_size == 0) return true;
  return type.kind == Kind::kBoolean ? habits.trim_booleans : habits.trim_numbers;
}

}  // namespace

Scaled ParseScaled(std::string_view text, int scale, bool rounds, bool takes_exponent) {
  constexpr Scaled kUnfit{0, Conversion::kUnfit};
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const auto take_digits = [&] {
    const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
    const size_t count = std::ranges::find_if_not(text, is_digit) - text.begin();
    return std::exchange(text, text.substr(count)).substr(0, count);
  };
  const std::string_view whole = take_digits();
  if (text.starts_with('.')) text.remove_prefix(1);
  const std::string_view fraction = take_digits();
  if (whole.empty() && fraction.empty()) return kUnfit;
  if (!text.empty()) {
    const auto exponent =
        ParseInteger<int8_t>(text.substr(text.substr(1).starts_with('+') ? 2 : 1));
    if (!takes_exponent || (text[0] != 'e' && text[0] != 'E') || !exponent) return kUnfit;
    scale += *exponent;
  }

  Scaled number;
  int64_t places = std::ssize(whole) + scale;  // How many more digits belong to `units`.
  const auto push = [&](int digit) {
    constexpr Wide kMostBefore = Wide{10'000'000'000'000'000'000U} * 1'000'000'000'000'000'000;
    if (number.units >= kMostBefore) number.fit = Conversion::kUnfit;
    if (number.fit != Conversion::kUnfit) number.units = 10 * number.units + digit;
  };
  for (const std::string_view digits : {whole, fraction}) {
    for (const char digit : digits) {
      if (--places >= 0) {
        push(digit - '0');
      } else if (digit != '0') {
        number.fit = std::max(number.fit, Conversion::kLossy);
        if (rounds && places == -1 && digit >= '5') ++number.units;
      }
    }
  }
  while (--places >= 0) push(0);
  if (negative) number.units = -number.units;
  return number;
}

bool HasStoredForm(const Type& type, StoredForm form) {
  return form == StoredForm::kText || !type.is_time();
}

bool TakesNumber(const Type& type, Value::Kind kind) {
  if (type.read_size != 0) return false;
  switch (type.kind) {
    case Kind::kBoolean:
      return kind == Value::Kind::kBoolean;
    case Kind::kInteger:
    case Kind::kDecimal:
      return kind == Value::Kind::kInteger;
    case Kind::kFloat:
      return kind == Value::Kind::kInteger ||
             kind == (type.size == 4 ? Value::Kind::kFloat : Value::Kind::kDouble);
    default:
      return false;
  }
}

bool IsStoredAsWritten(const Type& type, std::string_view text) {
  const auto are_digits = [](std::string_view part) {
    bool all = true;
    for (const char c : part) all &= static_cast<uint8_t>(c - '0') < 10;
    return all;
  };
  if (type.kind == Kind::kDate) {
    if (text.size() != 10 || text[4] != '-' || text[7] != '-') return false;
    const auto is_pair_up_to = [&](size_t at, int most) {
      const int number = 10 * (text[at] - '0') + text[at + 1] - '0';
      return are_digits(text.substr(at, 2)) && number >= 1 && number <= most;
    };
    return are_digits(text.substr(0, 4)) && is_pair_up_to(5, 12) && is_pair_up_to(8, 28);
  }
  if ((type.kind != Kind::kInteger && type.kind != Kind::kDecimal) || type.read_size != 0)
    return false;
  const size_t tail = type.scale == 0 ? 0 : type.scale + 1;
  if (text.size() <= tail) return false;
  const std::string_view whole = text.substr(0, text.size() - tail);
  // Each byte of an integer holds more than two digits.
  const size_t most_digits =
      type.kind == Kind::kInteger ? type.size * 9 / 4 : type.size - type.scale;
  return whole.size() <= most_digits && (whole[0] != '0' || whole.size() == 1) &&
         are_digits(whole) &&
         (tail == 0 || (text[whole.size()] == '.' && are_digits(text.substr(whole.size() + 1))));
}

ColumnEncoder::ColumnEncoder(const Type& type, ValueEncoding encoding)
    : type_(&type), encoding_(encoding), parser_(ParserOf(type)) {
  if (type.kind > Kind::kBinary)
    spaces_ = IsTrimmed(type, *encoding.habits) ? Spaces::kAreTrimmed : Spaces::kAreUnfit;
  encoding.form = StoredForm::kText;
  for (const Type& member : type.members) members_.emplace_back(member, encoding);
}

Conversion ColumnEncoder::Parse(std::string_view text, Value& number, Buffer& out) const {
  if (spaces_ != Spaces::kAreData) {
    if (!text.empty() && (text.front() <= ' ' || text.back() <= ' ')) {
      if (spaces_ == Spaces::kAreUnfit) return Conversion::kUnfit;
      text = Trim(text);
    }
    if (text.empty()) return Conversion::kNull;
  }
  return parser_(*type_, encoding_, text, number, out);
}

Conversion ColumnEncoder::Append(Value value, Buffer& out) const {
  Value number;
  Conversion fit = Conversion::kExact;
  if (value.is_text()) {
    fit = Parse(value.text(), number, out);
  } else if (value.kind() == Value::Kind::kInteger) {
    if (!CastInteger(*type_, encoding_.form, value.integer(), number, out))
      fit = Conversion::kUnfit;
  } else {
    number = value;
  }
  if (!number.is_null()) StoreNumber(*type_, encoding_, number, out);
  return fit;
}

Conversion ReadHBaseBytes(const Type& type, std::string_view stored, Value& number, Buffer& out) {
  switch (type.kind) {
    case Kind::kBinary:
      AppendBase64(stored, out);
      break;
    case Kind::kBoolean:
      if (stored.size() != 1) return Conversion::kUnfit;
      number = Value::Boolean(stored[0] != 0);
      break;
    case Kind::kInteger:
      if (stored.size() != type.size) return Conversion::kUnfit;
      number = Value::Integer(static_cast<int64_t>(FromBigEndian(stored)));
      break;
    case Kind::kFloat:
      if (stored.size() != type.size) return Conversion::kUnfit;
      number = type.size == 4
                   ? Value::Real(std::bit_cast<float>(LoadBig<uint32_t>(stored.data())))
                   : Value::Real(std::bit_cast<double>(LoadBig<uint64_t>(stored.data())));
      break;
    case Kind::kDecimal:
      if (stored.size() < 5 || stored.size() > 20 || LoadBig<uint32_t>(stored.data()) > 38)
        return Conversion::kUnfit;
      AppendScaled(FromBigEndian(stored.substr(4)), LoadBig<uint32_t>(stored.data()), out);
      break;
    default:
      out.Append(stored);
  }
  return Conversion::kExact;
}

void PrintAsHive(Value number, Buffer& out) {
  if (number.kind() == Value::Kind::kFloat) {
    AppendAsJava(static_cast<float>(number.real()), out);
  } else if (number.kind() == Value::Kind::kDouble) {
    AppendAsJava(number.real(), out);
  } else {
    number.Print(out);
  }
}

}  // namespace hbulk
