#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "hbulk/input_options.h"
#include "records/value/schema.h"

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

  // A nesting with an escape, so that members can hold any text. It is used for JSON's collections
  // and for rows that Spark sends.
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

  // The reverse of AppendUnescaped. Requires an escape.
  void AppendEscaped(std::string_view value, Buffer& out) const {
    for (const char c : value) {
      if (c == *escape || separators.contains(c)) out.Push(*escape);
      out.Push(c);
    }
  }

  static char AfterHiveEscape(char c) { return c == 'n' ? '\n' : c == 'r' ? '\r' : c; }

  std::string separators = "\x02\x03\x04\x05\x06\x07\x08";
  std::optional<char> escape;
  std::string null{kHiveNull};
  bool brackets = false;  // Pig writes a map as [key#value,key#value].
};

}  // namespace hbulk
