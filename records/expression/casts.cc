#include "records/expression/casts.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "records/expression/decimal.h"
#include "records/expression/times.h"
#include "records/expression/utf8.h"
#include "records/value/exact_text.h"

namespace hbulk {
namespace {

bool CanCast(const Type& from, const Type& to) {
  using enum Type::Kind;
  if (from.is_collection() || to.is_collection())
    return from.kind == to.kind && std::ranges::equal(from.members, to.members, CanCast);
  // Hive pads a char on its way to binary, and at no other time.
  if (to.kind == kBinary) return from.kind <= kBinary && from.kind != kChar;
  if (from.is_text() || to.is_text()) return true;
  return from.kind != kBinary && from.is_time() == to.is_time();
}

// Whether every value of `from` is held in the same way as a value of `to`.
bool IsHeldAlike(const Type& from, const Type& to) {
  using enum Type::Kind;
  if (from.is_collection()) return std::ranges::equal(from.members, to.members, IsHeldAlike);
  if (to.kind == kString || to.kind == kBinary) return from.kind <= kBinary;
  return from.kind == to.kind && from.scale == to.scale &&
         (from.kind == kFloat ? from.size == to.size : from.size <= to.size);
}

Value RealOfType(const Type& type, auto number) {
  return type.size == 4 ? Value::Real(static_cast<float>(number))
                        : Value::Real(static_cast<double>(number));
}

Value KeepIfSome(Frame& frame, std::optional<Wide> units) {
  return units ? frame.Keep(*units) : Value();
}

Value ToText(Frame& frame, Value value, const Type& from, const Type& to) {
  if (from.kind > Type::Kind::kBinary) {
    Buffer& text = frame.Draft();
    AppendAsString(value, from, text);
    value = frame.Keep(text.view());
  }
  if (to.size == 0 || value.is_null()) return value;
  const std::string_view cut = value.text().substr(0, OffsetOfCharacter(value.text(), to.size));
  return Value::Text(to.kind == Type::Kind::kChar ? WithoutEndSpaces(cut) : cut);
}

Value RealOfText(Frame& frame, std::string_view text, const Type& to) {
  const ColumnEncoder reader(to, {.habits = &kHiveHabits});
  Value number;
  if (reader.Parse(text, number, frame.Draft()) != Conversion::kUnfit) return number;
  // These are the forms that only Java reads.
  if (text == "-NaN" || (text.contains('p') && ToLower(text.substr(0, 3)).contains("0x")))
    return frame.Fail(InputError("{} is not a number in decimal", Quote(text)));
  return {};
}

Value FromInteger(Frame& frame, int64_t number, const Type& to) {
  if (to.kind == Type::Kind::kBoolean) return Value::Boolean(number != 0);
  if (to.kind == Type::Kind::kInteger) return Value::Integer(WrapInteger(number, to.size));
  if (to.kind == Type::Kind::kFloat) return RealOfType(to, number);
  return KeepIfSome(frame, Rescale({number, 0}, to));
}

Value FromReal(Frame& frame, Value value, const Type& to) {
  const double number = value.real();
  if (to.kind == Type::Kind::kBoolean) return Value::Boolean(number != 0);
  if (to.kind == Type::Kind::kFloat) return RealOfType(to, number);
  if (to.kind == Type::Kind::kInteger) {
    const int64_t whole = SaturateToLong(number);
    return FromInteger(frame,
                       to.size == 8 ? whole : std::clamp<int64_t>(whole, INT32_MIN, INT32_MAX), to);
  }
  // A decimal gets the digits that the float prints as.
  Buffer& text = frame.Draft();
  PrintAsHive(std::abs(number) < 1e-40 ? Value::Integer(0) : value, text);
  return ValueOfText(frame, text.view(), to);
}

Value FromDecimal(Frame& frame, Decimal number, const Type& to) {
  if (to.kind == Type::Kind::kBoolean) return Value::Boolean(number.units != 0);
  if (to.kind == Type::Kind::kDecimal) return KeepIfSome(frame, Rescale(number, to));
  if (to.kind == Type::Kind::kFloat)
    return to.size == 4 ? Value::Real(ToReal<float>(number)) : Value::Real(ToReal<double>(number));
  const Wide whole = number.units / PowerOfTen(number.scale);
  return FitsInteger(whole, to.size) ? Value::Integer(static_cast<int64_t>(whole)) : Value();
}

// The value must not be null.
Value CastScalar(Frame& frame, Value value, const Type& from, const Type& to) {
  if (to.kind <= Type::Kind::kBinary) return ToText(frame, value, from, to);
  switch (from.kind) {
    case Type::Kind::kBoolean:
    case Type::Kind::kInteger:
      return FromInteger(frame, value.integer(), to);
    case Type::Kind::kFloat:
      return FromReal(frame, value, to);
    case Type::Kind::kDecimal:
      return FromDecimal(frame, {WideOf(value), static_cast<int>(from.scale)}, to);
    case Type::Kind::kDate:
      return to.kind == from.kind ? value : MakeTimestamp(frame, value.integer() * kSecondsInADay);
    case Type::Kind::kTimestamp:
      return to.kind == from.kind ? value : Value::Integer(Moment::Of(value).days);
    default:
      return ValueOfText(frame, value.text(), to);
  }
}

// Reads a number as the job reads a field of that type.
Value ReadAsField(Frame& frame, std::string_view text, const Type& type) {
  Value number;
  const Conversion fit =
      ColumnEncoder(type, {.habits = &frame.habits()}).Parse(text, number, frame.Draft());
  return fit == Conversion::kUnfit ? Value() : number;
}

// Whether `cast` says less than `value` does. Every number fits a float.
bool IsLossy(Frame& frame, Value value, const Type& from, Value cast, const Type& to) {
  if (cast.is_null()) return !from.is_text() || !value.text().empty();
  if (to.kind == Type::Kind::kFloat) return false;
  if (to.kind <= Type::Kind::kBinary) {
    Buffer& whole = frame.Draft();
    AppendAsString(value, from, whole);
    return WithoutEndSpaces(whole.view()) != WithoutEndSpaces(cast.text());
  }
  if (!from.is_text()) {
    const Value back = CastScalar(frame, cast, to, from);
    return back.is_null() || std::is_neq(CompareValues(back, value, from));
  }
  Value ignored;
  return to.kind != Type::Kind::kTimestamp &&
         ColumnEncoder(to, {.habits = frame.habits().java_integers ? &frame.habits() : &kOwnHabits})
                 .Parse(value.text(), ignored, frame.Draft()) != Conversion::kExact;
}

Value CastValue(Frame& frame, Value value, const Type& from, const Type& to, bool is_checked) {
  if (value.is_null()) return value;
  if (from.is_collection()) {
    std::vector<Value> members;
    for (const Value member : value.members()) {
      const size_t kind = members.size() % from.members.size();
      members.push_back(CastValue(frame, member, from.members[kind], to.members[kind], is_checked));
    }
    return frame.Keep(members);
  }
  const bool reads_as_pig = is_checked && from.is_text() && to.kind == Type::Kind::kInteger &&
                            frame.habits().java_integers;
  const Value cast =
      reads_as_pig ? ReadAsField(frame, value.text(), to) : CastScalar(frame, value, from, to);
  if (!is_checked || !IsLossy(frame, value, from, cast, to) || frame.MayAlter()) return cast;
  Buffer& shown = frame.Draft();
  AppendAsString(value, from, shown);
  return frame.Fail(InputError(
      "{} does not fit the type {}; correct it or the type, or give --lenient to {}",
      Quote(shown.view()), to.ToString(), cast.is_null() ? "make it null" : "round or cut it"));
}

Result<Term> Convert(const Term& term, const Type& to, bool is_checked) {
  const Type& from = term->type;
  if (term->is_untyped) return Term(ConstantTerm(to, {}));
  if (from.ToString() == to.ToString()) return term;
  if (!CanCast(from, to)) {
    return UsageError("{} cannot be cast to {}{}", from.ToString(), to.ToString(),
                      from.is_time() && to.is_number()   ? "; use unix_timestamp"
                      : from.is_number() && to.is_time() ? "; use from_unixtime"
                                                         : "");
  }
  if (IsHeldAlike(from, to))
    return MakeTerm(to, {&term, 1}, [term](Frame& frame) { return term->evaluate(frame); });
  return MakeTerm(to, {&term, 1}, [=](Frame& frame) {
    return CastValue(frame, term->evaluate(frame), term->type, to, is_checked);
  });
}

Type WiderNumber(const Type& a, const Type& b) {
  using enum Type::Kind;
  if (a.kind == kFloat || b.kind == kFloat)
    return {kFloat, std::max(a.kind == kFloat ? a.size : 0, b.kind == kFloat ? b.size : 0)};
  if (a.kind == kInteger && b.kind == kInteger) return {kInteger, std::max(a.size, b.size)};
  const Type left = AsDecimalType(a);
  const Type right = AsDecimalType(b);
  const uint32_t whole = std::max(left.size - left.scale, right.size - right.scale);
  const uint32_t scale = std::min(std::max(left.scale, right.scale), 38 - whole);
  return {kDecimal, whole + scale, scale};
}

std::optional<Type> Unite(const Type& a, const Type& b, bool compares) {
  if (a.ToString() == b.ToString()) return a;
  if (a.is_number() && b.is_number()) return WiderNumber(a, b);
  if (a.is_time() && b.is_time()) return TimestampType();
  if (a.is_text() && b.is_text())
    return a.kind == b.kind ? Type{a.kind, std::max(a.size, b.size)} : StringType();
  if (!a.is_text() && !b.is_text()) return std::nullopt;
  const auto& [text, other] = a.is_text() ? std::tie(a, b) : std::tie(b, a);
  if (other.is_collection() || other.kind == Type::Kind::kBinary) return std::nullopt;
  if (!compares) return text.kind == Type::Kind::kString ? std::optional(text) : std::nullopt;
  if (other.kind == Type::Kind::kBoolean) return std::nullopt;
  return other.is_time() ? other : DoubleType();
}

Result<Type> UniteAll(std::span<const Term> terms, bool compares) {
  std::optional<Type> common;
  for (const Term& term : terms) {
    if (term->is_untyped) continue;
    const std::optional<Type> united = common ? Unite(*common, term->type, compares) : term->type;
    if (!united) {
      return UsageError("{} and {} {}; cast one of them", common->ToString(), term->type.ToString(),
                        compares ? "cannot be compared" : "have no type in common");
    }
    common = united;
  }
  Type type = common.value_or(StringType());
  type.name.clear();
  return type;
}

}  // namespace

Value ValueOfText(Frame& frame, std::string_view text, const Type& to) {
  switch (to.kind) {
    case Type::Kind::kBoolean: {
      const std::string word = ToLower(text.substr(0, 6));
      return Value::Boolean(!word.empty() && word != "false" && word != "off" && word != "no" &&
                            word != "0");
    }
    case Type::Kind::kInteger: {
      if (const auto plain = ParseInteger<int64_t>(text); plain && FitsInteger(*plain, to.size))
        return Value::Integer(*plain);
      const Scaled whole = ParseScaled(TrimAsJava(text), 0, false, false);
      const bool fits = whole.fit != Conversion::kUnfit && FitsInteger(whole.units, to.size);
      return fits ? Value::Integer(static_cast<int64_t>(whole.units)) : Value();
    }
    case Type::Kind::kFloat:
      return RealOfText(frame, TrimAsJava(text), to);
    case Type::Kind::kDecimal: {
      const int scale = static_cast<int>(to.scale);
      const Scaled number = ParseScaled(TrimAsJava(text), scale, true, true);
      if (number.fit == Conversion::kUnfit) return {};
      return KeepIfSome(frame, Rescale({number.units, scale}, to));
    }
    case Type::Kind::kDate:
      return DateOfText(frame, text);
    default:
      return TimestampOfText(frame, text);
  }
}

Result<Term> CastTo(const Term& term, const Type& type) { return Convert(term, type, false); }
Result<Term> FitTo(const Term& term, const Type& type) { return Convert(term, type, true); }
Result<Type> CommonType(std::span<const Term> terms) { return UniteAll(terms, false); }

Result<Type> ComparisonType(std::span<const Term> terms) {
  HB_ASSIGN(const Type type, UniteAll(terms, true));
  if (!type.is_collection()) return type;
  return UsageError("values of the type {} cannot be compared", type.ToString());
}

Status CastAll(std::span<Term> terms, const Type& type) {
  for (Term& term : terms) {
    HB_ASSIGN(term, CastTo(term, type));
  }
  return {};
}

std::weak_ordering CompareValues(Value left, Value right, const Type& type) {
  if (type.kind <= Type::Kind::kBinary) return left.text() <=> right.text();
  if (type.kind == Type::Kind::kDecimal || type.kind == Type::Kind::kTimestamp)
    return WideOf(left) <=> WideOf(right);
  if (type.kind != Type::Kind::kFloat) return left.integer() <=> right.integer();
  if (left.real() < right.real()) return std::weak_ordering::less;
  if (left.real() > right.real()) return std::weak_ordering::greater;
  return std::isnan(left.real()) <=> std::isnan(right.real());
}

void AppendAsString(Value value, const Type& type, Buffer& out) {
  if (type.kind == Type::Kind::kBoolean) {
    out.Append(value.boolean() ? "TRUE" : "FALSE");
  } else if (type.kind == Type::Kind::kDecimal) {
    out.SetEnd(PutDecimal(out.Room(kMaxExactText), WideOf(value), type.scale));
  } else if (type.kind == Type::Kind::kDate) {
    out.SetEnd(PutDate(out.Room(kMaxExactText), value.integer()));
  } else if (type.kind == Type::Kind::kTimestamp) {
    const Moment moment = Moment::Of(value);
    char* const time = Put(PutDate(out.Room(kMaxExactText), moment.days), ' ');
    out.SetEnd(PutTimeOfDay(time, moment.seconds, moment.nanos));
  } else {
    PrintAsHive(value, out);
  }
}

int64_t SaturateToLong(double value) {
  if (std::isnan(value)) return 0;
  return value >= 0x1p63 ? INT64_MAX : value <= -0x1p63 ? INT64_MIN : static_cast<int64_t>(value);
}

}  // namespace hbulk
