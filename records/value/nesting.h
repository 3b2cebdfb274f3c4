#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/buffer.h"
#include "hbulk/input_options.h"
#include "records/value/schema.h"
#include "records/value/value.h"

namespace hbulk {

// How text holds a collection, as in Hive: each level has a separator of its own, and a map takes
// one level for its entries and the next for the end of each key.
struct Nesting {
  static constexpr std::string_view kHiveNull = "\\N";

  // Separators that are not given are Hive's: \x02, \x03 and so on.
  static Nesting With(std::string_view first_separators, std::optional<char> escape = {}) {
    Nesting nesting{.escape = escape};
    first_separators.copy(nesting.separators.data(), Type::kMaxLevels);
    return nesting;
  }

  static Nesting Of(const TextOptions& text) {
    Nesting nesting =
        With(std::string{text.collection_delimiter, text.map_key_delimiter}, text.escape);
    if (text.null && (!text.null->empty() || text.format == TextFormat::kHive))
      nesting.null = *text.null;
    return nesting;
  }

  // A nesting with an escape, so that members can hold any text.
  static Nesting Escaped() { return With("", '\\'); }

  // Removes and returns the text before the level's next separator, and drops that separator.
  // `rest` is null after the last item.
  std::string_view TakeItem(std::string_view& rest, size_t level) const {
    for (size_t at = 0; at < rest.size(); at += rest[at] == escape ? 2 : 1) {
      if (rest[at] == separators[level])
        return std::exchange(rest, rest.substr(at + 1)).substr(0, at);
    }
    return std::exchange(rest, {});
  }

  // Appends the value that an item stands for.
  void AppendUnescaped(std::string_view item, Buffer& out) const {
    for (size_t at = 0; at < item.size(); ++at) {
      const bool escaped = item[at] == escape && at + 1 < item.size();
      out.Push(escaped ? AfterHiveEscape(item[++at]) : item[at]);
    }
  }

  static char AfterHiveEscape(char c) { return c == 'n' ? '\n' : c == 'r' ? '\r' : c; }

  std::string separators = "\x02\x03\x04\x05\x06\x07\x08";
  std::optional<char> escape;
  std::string null{kHiveNull};
  bool brackets = false;  // Pig writes a map as [key#value,key#value].
};

// Walks the members of one collection, which is either text or Value::Members. An empty array or
// map has no members. A struct has every member of its type, and those that text lacks are missing.
class MemberCursor {
 public:
  // `level` is the first that the collection may use. The arguments must outlive the cursor.
  MemberCursor(const Type& type, const Nesting& nesting, Value collection, size_t level)
      : collection_(type), nesting_(nesting), level_(level) {
    if (!collection.is_text()) {
      members_ = collection.members();
    } else if (is_struct() || !collection.text().empty()) {
      rest_ = collection.text();
    }
  }

  // Moves to the next member, or returns false at the end.
  bool Next() {
    if (!members_.empty()) {
      if (is_map()) key_ = members_.front();
      value_ = members_[is_map() ? 1 : 0];
      members_ = members_.subspan(is_map() ? 2 : 1);
    } else {
      if (is_struct() ? count_ == collection_.members.size() : !has_rest()) return false;
      std::string_view item = nesting_.TakeItem(rest_, level_);
      if (is_map()) key_ = Value::Item(nesting_.TakeItem(item, level_ + 1));
      value_ = Value::Item(item);
    }
    ++count_;
    return true;
  }

  bool is_first() const { return count_ == 1; }
  Value key() const { return key_; }  // Only a map's entries have keys.
  Value value() const { return value_; }

  // The member's type, as an index into the collection's `members`.
  size_t type_index() const { return is_struct() ? count_ - 1 : collection_.members.size() - 1; }
  const Type& type() const { return collection_.members[type_index()]; }

  // The first level that the member itself may use.
  size_t level() const { return level_ + (is_map() ? 2 : 1); }

  // Whether the collection's text goes on after this member.
  bool has_rest() const { return rest_.data() != nullptr; }

 private:
  bool is_struct() const { return collection_.kind == Type::Kind::kStruct; }
  bool is_map() const { return collection_.kind == Type::Kind::kMap; }

  const Type& collection_;
  const Nesting& nesting_;
  size_t level_;
  size_t count_ = 0;
  Value key_;
  Value value_;
  std::string_view rest_;           // What is left of text.
  std::span<const Value> members_;  // What is left of Value::Members.
};

}  // namespace hbulk
