// Arithmetic and rounding. Integers wrap around as in Java, and a division by zero is null.
#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "records/expression/decimal.h"
#include "records/expression/functions/function.h"

namespace hbulk {
namespace {

Decimal DecimalOf(Value value, const Type& type) {
  return {WideOf(value), static_cast<int>(type.scale)};
}

Value KeepDecimal(Frame& frame, Decimal number, const Type& type) {
  const std::optional<Wide> units = Rescale(number, type);
  return units ? frame.Keep(*units) : Value();
}

Term ConstantDecimal(Decimal number) {
  number = Normalized(number);
  Frame frame(kKiB);
  return ConstantTerm(TypeThatHolds(number), frame.Keep(number.units));
}

// In decimal arithmetic, a constant integer counts with its own digits and not with its type's.
Result<Term> AsDecimalOperand(const Term& term) {
  HB_ASSIGN(const Term decimal,
            CastTo(term, term->is_untyped ? TypeThatHolds({0, 0}) : AsDecimalType(term->type)));
  if (decimal == term || !decimal->constant || decimal->constant->is_null()) return decimal;
  return ConstantDecimal(DecimalOf(*decimal->constant, decimal->type));
}

Value CalculateInteger(Arithmetic operation, int64_t left, int64_t right, size_t size) {
  const auto a = static_cast<uint64_t>(left);
  const auto b = static_cast<uint64_t>(right);
  if (operation < Arithmetic::kDivide) {
    return Value::Integer(WrapInteger(operation == Arithmetic::kAdd        ? a + b
                                      : operation == Arithmetic::kSubtract ? a - b
                                                                           : a * b,
                                      size));
  }
  if (right == 0) return {};
  // The least integer divided by -1 would trap.
  if (right == -1)
    return Value::Integer(operation == Arithmetic::kDivide ? WrapInteger(-a, size) : 0);
  if (operation == Arithmetic::kDivide) return Value::Integer(left / right);
  if (operation == Arithmetic::kRemainder) return Value::Integer(left % right);
  return Value::Integer(WrapInteger(left % right + b, std::max<size_t>(size, 4)) % right);
}

template <std::floating_point T>
Value CalculateReal(Arithmetic operation, T left, T right) {
  if (operation >= Arithmetic::kDivide && right == 0) return {};
  switch (operation) {
    case Arithmetic::kAdd:
      return Value::Real(left + right);
    case Arithmetic::kSubtract:
      return Value::Real(left - right);
    case Arithmetic::kMultiply:
      return Value::Real(left * right);
    case Arithmetic::kDivide:
      return Value::Real(left / right);
    case Arithmetic::kRemainder:
      return Value::Real(std::fmod(left, right));
    default:
      return Value::Real(std::fmod(std::fmod(left, right) + right, right));
  }
}

Result<Term> BindArithmetic(Arithmetic operation, Call& call) {
  HB_ASSIGN(Type type, CommonType(call.arguments));
  if (type.kind == Type::Kind::kDecimal) {
    HB_ASSIGN(const Term left, AsDecimalOperand(call[0]));
    HB_ASSIGN(const Term right, AsDecimalOperand(call[1]));
    type = TypeOfDecimalResult(operation, left->type, right->type);
    const auto compute = [=](Frame& frame, Value a, Value b) {
      const auto units =
          Calculate(operation, DecimalOf(a, left->type), DecimalOf(b, right->type), type);
      return units ? frame.Keep(*units) : Value();
    };
    return Strict(type, compute, left, right);
  }
  if (operation == Arithmetic::kDivide || !type.is_number()) type = DoubleType();
  HB_TRY(CastAll(call.arguments, type));
  const auto compute = [operation, kind = type.kind, size = type.size](Frame&, Value a, Value b) {
    if (kind == Type::Kind::kInteger)
      return CalculateInteger(operation, a.integer(), b.integer(), size);
    if (size == 8) return CalculateReal(operation, a.real(), b.real());
    return CalculateReal(operation, static_cast<float>(a.real()), static_cast<float>(b.real()));
  };
  return Strict(type, compute, call[0], call[1]);
}

template <Arithmetic kOperation>
Result<Term> BindBinary(Call& call) {
  return BindArithmetic(kOperation, call);
}

Result<Term> BindQuotient(Call& call) {
  const auto divide = [](Frame&, Value a, Value b) {
    return CalculateInteger(Arithmetic::kDivide, a.integer(), b.integer(), 8);
  };
  return Strict(BigintType(), divide, call[0], call[1]);
}

// Negates each value, or with `only_negative` takes its absolute value.
Result<Term> Negated(const Term& operand, const Type& type, bool only_negative) {
  HB_ASSIGN(const Term number, CastTo(operand, type));
  const auto negate = [=](Frame& frame, Value value) {
    if (type.kind == Type::Kind::kDecimal)
      return only_negative && WideOf(value) > 0 ? value : frame.Keep(-WideOf(value));
    if (type.kind == Type::Kind::kInteger) {
      return only_negative && value.integer() > 0
                 ? value
                 : CalculateInteger(Arithmetic::kSubtract, 0, value.integer(), type.size);
    }
    const double real = only_negative ? std::abs(value.real()) : -value.real();
    return type.size == 4 ? Value::Real(static_cast<float>(real)) : Value::Real(real);
  };
  return Strict(type, negate, number);
}

Result<Term> BindSign(Call& call) {
  const bool is_minus = call.name == "-";
  if (call.size() == 2)
    return BindArithmetic(is_minus ? Arithmetic::kSubtract : Arithmetic::kAdd, call);
  return is_minus && !call[0]->is_untyped ? Negated(call[0], call[0]->type, false) : call[0];
}

Result<Term> BindAbs(Call& call) {
  const Type& type = call[0]->type;
  if (type.kind == Type::Kind::kDecimal) return Negated(call[0], type, true);
  if (type.kind != Type::Kind::kInteger) return Negated(call[0], DoubleType(), true);
  return Negated(call[0], type.size == 8 ? BigintType() : IntType(), true);
}

Result<Term> BindBits(Call& call) {
  HB_ASSIGN(const Type type, CommonType(call.arguments));
  if (type.kind != Type::Kind::kInteger)
    return UsageError("{} takes integers, and not {}", Quote(call.name), type.ToString());
  const auto combine = [sign = call.name[0]](Frame&, Value left, Value right) {
    const int64_t a = left.integer();
    const int64_t b = right.integer();
    return Value::Integer(sign == '&' ? a & b : sign == '|' ? a | b : a ^ b);
  };
  return Strict(type, combine, call[0],
                call.size() == 2 ? call[1] : Term(ConstantTerm(type, Value::Integer(-1))));
}

// Rounds the digits that the double prints as, so 2.55 becomes 2.6.
double RoundAsPrinted(Frame& frame, double number, int scale) {
  if (std::abs(number) < 1e-40) return 0;
  Buffer& text = frame.Draft();
  PrintAsHive(Value::Real(number), text);
  const Scaled rounded = ParseScaled(text.view(), scale, true, true);
  return rounded.fit == Conversion::kUnfit ? number : ToReal<double>({rounded.units, scale});
}

Result<Term> BindRound(Call& call) {
  const std::optional<Value> given = call.size() == 2 ? call[1]->constant : Value::Integer(0);
  if (!given || given->is_null() || given->integer() < -18 || given->integer() > 38)
    return UsageError("round takes a constant number of digits, from -18 to 38");
  const auto scale = static_cast<int>(given->integer());
  const Type from = call[0]->type;
  Type type = from;
  if (from.kind == Type::Kind::kDecimal) {
    type.scale = std::max(scale, 0);
    const uint32_t carry = std::cmp_less(scale, from.scale) ? 1 : 0;
    type.size = std::min(from.size - from.scale + carry + type.scale, 38U);
  }
  const auto round = [=](Frame& frame, Value value) {
    if (type.kind == Type::Kind::kDecimal)
      return KeepDecimal(frame, RoundTo(DecimalOf(value, from), scale), type);
    if (type.kind == Type::Kind::kInteger) {
      const Decimal rounded = RoundTo({value.integer(), 0}, scale);
      return Value::Integer(WrapInteger(rounded.units * PowerOfTen(-rounded.scale), type.size));
    }
    const double real = RoundAsPrinted(frame, value.real(), scale);
    return type.size == 4 ? Value::Real(static_cast<float>(real)) : Value::Real(real);
  };
  return Strict(type, round, call[0]);
}

Result<Term> BindFloorOrCeil(Call& call) {
  const bool up = call.name != "floor";
  const Type from = call[0]->type;
  if (from.kind == Type::Kind::kDecimal) {
    const auto whole = [up, one = PowerOfTen(from.scale)](Frame& frame, Value value) {
      const Wide rest = WideOf(value) % one;
      return frame.Keep(WideOf(value) / one + (up && rest > 0 ? 1 : !up && rest < 0 ? -1 : 0));
    };
    return Strict({from.kind, std::min(from.size - from.scale + 1, 38U)}, whole, call[0]);
  }
  HB_TRY(CastAll(call.arguments, DoubleType()));
  const auto whole = [up](Frame&, Value value) {
    return Value::Integer(SaturateToLong(up ? std::ceil(value.real()) : std::floor(value.real())));
  };
  return Strict(BigintType(), whole, call[0]);
}

Result<Term> BindSqrt(Call& call) {
  HB_TRY(CastAll(call.arguments, DoubleType()));
  const auto root = [](Frame&, Value value) {
    return value.real() < 0 ? Value() : Value::Real(std::sqrt(value.real()));
  };
  return Strict(DoubleType(), root, call[0]);
}

constexpr auto kNumberFunctions = std::to_array<Function>({
    {"+,-", "n?n", BindSign},
    {"*", "nn", BindBinary<Arithmetic::kMultiply>},
    {"/", "nn", BindBinary<Arithmetic::kDivide>},
    {"%,mod", "nn", BindBinary<Arithmetic::kRemainder>},
    {"pmod", "nn", BindBinary<Arithmetic::kModulo>},
    {"div", "ii", BindQuotient},
    {"&,|,^,~", "x?x", BindBits},
    {"abs", "n", BindAbs},
    {"round", "n?i", BindRound},
    {"floor,ceil,ceiling", "n", BindFloorOrCeil},
    {"sqrt", "n", BindSqrt},
});

}  // namespace

std::span<const Function> NumberFunctions() { return kNumberFunctions; }

std::optional<Term> NumberLiteral(std::string_view text) {
  const size_t end = text.find_last_of("0123456789.") + 1;
  const std::string suffix = ToLower(text.substr(end));
  const std::string_view digits = text.substr(0, end);
  if (const auto whole = ParseInteger<int64_t>(digits); whole && suffix != "d" && suffix != "bd") {
    for (const auto& [mark, size] :
         {std::pair("", 4U), {"", 8U}, {"l", 8U}, {"s", 2U}, {"y", 1U}}) {
      if (suffix == mark && FitsInteger(*whole, size))
        return ConstantTerm({Type::Kind::kInteger, size}, Value::Integer(*whole));
    }
    return std::nullopt;
  }
  if (suffix == "d" || (suffix.empty() && digits.find_first_of("eE") != std::string_view::npos)) {
    double real = 0;
    const auto [last, error] = std::from_chars(digits.begin(), digits.end(), real);
    if (last != digits.end() || error != std::errc()) return std::nullopt;
    return ConstantTerm(DoubleType(), Value::Real(real));
  }
  for (int scale = 0; scale <= 38 && (suffix.empty() || suffix == "bd"); ++scale) {
    const Scaled number = ParseScaled(digits, scale, false, true);
    if (number.fit == Conversion::kExact) return ConstantDecimal({number.units, scale});
  }
  return std::nullopt;
}

}  // namespace hbulk
