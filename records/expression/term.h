// An expression that is ready to evaluate, and the memory in which it works.
//
// A value of each type is held as a Value:
//
//   string, varchar, binary   Text, which is padded. Bytes are not in base64.
//   char                      Text, without the spaces at its end.
//   boolean, integer, float   The Value of that kind.
//   date                      Integer: days since 1970.
//   decimal, timestamp        A kept Wide: units of the last digit, or nanoseconds since 1970.
//   array, map, struct        Members.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/errors.h"
#include "records/value/value_arena.h"
#include "records/value/value_converter.h"

namespace hbulk {

// What an expression needs while it works on one record. This base class has no fields, and serves
// for constants. Not thread-safe.
class Frame {
 public:
  // The values of one record may take `limit` bytes. Without a converter, no value may be altered.
  explicit Frame(size_t limit, ValueConverter* converter = nullptr)
      : limit_(limit), converter_(converter) {}
  virtual ~Frame() = default;

  virtual Value Field(size_t /*number*/) { return {}; }
  // See ValueConverter::MayAlter.
  bool MayAlter() { return converter_ != nullptr && converter_->MayAlter(); }

  const Habits& habits() const { return converter_ != nullptr ? converter_->habits() : kOwnHabits; }

  // Forgets the previous record's values and fault.
  void Reset();

  // Notes why the record is bad, unless it has a fault already, and returns null.
  [[gnu::cold]] Value Fail(Status reason);
  const Status& fault() const { return fault_; }

  // Whether this many more bytes are within the limit. If they are not, the record has a fault.
  bool Fits(size_t bytes) { return used_ + bytes <= limit_ || Overflow(); }

  // An empty buffer. A function may use it once it has evaluated all of its operands.
  Buffer& Draft() {
    draft_.Resize(0);
    return draft_;
  }

  // These return a padded copy that lasts until Reset.
  Value Keep(std::string_view text) { return Spend(text.size()) ? arena_.CopyText(text) : Value(); }
  Value Keep(Wide number) { return Keep({reinterpret_cast<const char*>(&number), sizeof(number)}); }
  Value Keep(std::span<const Value> members);

  // As Keep, for padded pieces of text that have `size` bytes in all.
  Value KeepJoined(std::span<const Value> pieces, size_t size) {
    if (!Spend(size)) return {};
    char* to = arena_.TextRoom(size);
    for (const Value piece : pieces) {
      // As PutPadded, but a piece's padding may overlap the room, which follows it in the arena.
      constexpr size_t kShort = 32;
      const std::string_view text = piece.text();
      text.size() <= kShort ? std::memmove(to, text.data(), kShort)
                            : std::memcpy(to, text.data(), text.size());
      to += text.size();
    }
    return arena_.EndText(to);
  }

 private:
  bool Spend(size_t bytes) {
    if (!Fits(bytes)) return false;
    used_ += bytes;
    return true;
  }
  [[gnu::cold]] bool Overflow();

  size_t limit_;
  ValueConverter* converter_;
  size_t used_ = 0;
  size_t unreleased_ = 0;  // What earlier records have left in the arena.
  ValueArena arena_;
  Buffer draft_;
  Status fault_;
};

inline Wide WideOf(Value value) { return LoadUnaligned<Wide>(value.text().data()); }

// Immutable, so threads share it.
struct TermNode {
  Type type;
  std::function<Value(Frame&)> evaluate;
  std::optional<Value> constant;  // Set if the value is the same for every record.
  std::optional<size_t> field;    // Set if the term is only that field.
  bool is_untyped = false;        // A bare NULL, which takes the type of what stands beside it.
  bool is_json = false;           // A string that may hold a JSON object or array from the input.
  Buffer constant_text;
};
using Term = std::shared_ptr<const TermNode>;

// Copies the value, which must not have members.
std::shared_ptr<TermNode> ConstantTerm(const Type& type, Value value);

// `evaluate` must depend on nothing but `operands`. If those are constants, so is the result.
Term MakeTerm(const Type& type, std::span<const Term> operands,
              std::function<Value(Frame&)> evaluate);

// A term that is null if any operand is null, and is otherwise compute(frame, values...).
Term Strict(const Type& type, auto compute, const std::same_as<Term> auto&... operands) {
  return MakeTerm(type, std::array{operands...}, [=](Frame& frame) {
    const std::array values{operands->evaluate(frame)...};
    for (const Value value : values) {
      if (value.is_null()) return Value();
    }
    return std::apply([&](auto... each) -> Value { return compute(frame, each...); }, values);
  });
}

inline Type StringType() { return {}; }
inline Type BinaryType() { return {Type::Kind::kBinary}; }
inline Type BooleanType() { return {Type::Kind::kBoolean}; }
inline Type IntType() { return {Type::Kind::kInteger, 4}; }
inline Type BigintType() { return {Type::Kind::kInteger, 8}; }
inline Type DoubleType() { return {Type::Kind::kFloat, 8}; }
inline Type DateType() { return {Type::Kind::kDate}; }
inline Type TimestampType() { return {Type::Kind::kTimestamp}; }

}  // namespace hbulk
