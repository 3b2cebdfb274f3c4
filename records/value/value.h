#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/buffer.h"

namespace hbulk {

// How a cell or a part of a row key holds a value.
enum class StoredForm : uint8_t {
  kText,        // As Hive prints the value.
  kHBaseBytes,  // As HBase's Bytes.toBytes makes it.
};

// One value in the shape that its source has it, so that a number or a collection need not be
// printed on its way to a cell. A value only views its text or its members. The default is null.
class Value {
 public:
  enum class Kind : uint8_t {
    kText,
    kItem,  // Text that was cut out of a collection's text. It still has its Nesting's escapes.
    kBoolean,
    kInteger,
    kFloat,
    kDouble,
    kMembers,  // A struct has each member of its type, and a map has keys and values in turn.
  };

  static constexpr size_t kMaxNumberSize = 48;  // The room that Print needs for a number.

  Value() = default;
  // The value is null if the text's data() is null.
  static Value Text(std::string_view text) { return {Kind::kText, {text.data()}, text.size()}; }
  static Value Item(std::string_view text) { return {Kind::kItem, {text.data()}, text.size()}; }
  static Value Boolean(bool value) { return {Kind::kBoolean, {.integer = value ? 1 : 0}}; }
  static Value Integer(int64_t value) { return {Kind::kInteger, {.integer = value}}; }
  static Value Real(float value) { return {Kind::kFloat, {.real = value}}; }
  static Value Real(double value) { return {Kind::kDouble, {.real = value}}; }
  static Value Members(std::span<const Value> members) {
    return {Kind::kMembers, {.members = members.data()}, members.size()};
  }

  Kind kind() const { return kind_; }
  bool is_text() const { return kind_ == Kind::kText || kind_ == Kind::kItem; }
  bool is_null() const { return is_text() && content_.text == nullptr; }
  // Whether the text of a collection ended before this member, as "a" lacks the value of "a:1".
  bool is_missing() const { return kind_ == Kind::kItem && content_.text == nullptr; }

  // Each accessor requires its own kind.
  std::string_view text() const { return {content_.text, size_}; }
  bool boolean() const { return content_.integer != 0; }
  int64_t integer() const { return content_.integer; }
  double real() const { return content_.real; }
  std::span<const Value> members() const { return {content_.members, size_}; }

  // Prints a float with the fewest digits that read back as the float. A null and a collection are
  // printed only well enough for a message.
  void Print(Buffer& out) const;
  std::string ToString() const;

  bool operator==(const Value& other) const;

 private:
  union Content {
    const char* text;
    int64_t integer;
    double real;
    const Value* members;
  };

  Value(Kind kind, Content content, size_t size = 0)
      : content_(content), size_(static_cast<uint32_t>(size)), kind_(kind) {}

  Content content_{nullptr};
  uint32_t size_ = 0;
  Kind kind_ = Kind::kText;
};

}  // namespace hbulk
