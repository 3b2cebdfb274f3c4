#include "records/value/value.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace hbulk {
namespace {

template <std::floating_point T>
void PrintShortest(T value, Buffer& out) {
  const bool plain = value == 0 || (std::abs(value) >= T{1e-4} && std::abs(value) < T{1e15});
  char* const start = out.Room(Value::kMaxNumberSize);
  out.SetEnd(std::to_chars(start, start + Value::kMaxNumberSize, value,
                           plain ? std::chars_format::fixed : std::chars_format::scientific)
                 .ptr);
}

}  // namespace

void Value::Print(Buffer& out) const {
  switch (kind_) {
    case Kind::kText:
    case Kind::kItem:
      return out.Append(is_null() ? "\\N" : text());
    case Kind::kBoolean:
      return out.Append(boolean() ? "true" : "false");
    case Kind::kInteger: {
      char* const start = out.Room(Value::kMaxNumberSize);
      return out.SetEnd(std::to_chars(start, start + Value::kMaxNumberSize, integer()).ptr);
    }
    case Kind::kFloat:
      return PrintShortest(static_cast<float>(real()), out);
    case Kind::kDouble:
      return PrintShortest(real(), out);
    case Kind::kMembers:
      for (const Value& member : members()) {
        if (&member != members().data()) out.Push(',');
        member.Print(out);
      }
  }
}

std::string Value::ToString() const {
  Buffer text;
  Print(text);
  return std::string(text.view());
}

bool Value::operator==(const Value& other) const {
  if (is_null() || other.is_null()) return is_null() == other.is_null();
  if (kind_ != other.kind_) return false;
  if (is_text()) return text() == other.text();
  if (kind_ == Kind::kMembers) return std::ranges::equal(members(), other.members());
  if (kind_ == Kind::kFloat || kind_ == Kind::kDouble) return real() == other.real();
  return integer() == other.integer();
}

}  // namespace hbulk
