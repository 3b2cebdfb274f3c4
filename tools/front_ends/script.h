#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hbulk/status.h"

namespace hbulk {

// A piece of a Hive or Pig script, and where it stands.
struct Syntax {
  // The first child of that kind, or null.
  const Syntax* Find(std::string_view wanted) const;
  std::vector<const Syntax*> FindAll(std::string_view wanted) const;
  // For a quoted string or name, what it stands for; for a bare word, itself.
  std::string Value() const;
  std::optional<std::string> ValueOf(std::string_view child) const;
  // `status`, with the line and column before its message.
  Status WithPosition(const Status& status) const;

  std::string_view kind;
  std::string text;
  size_t line = 1;
  size_t column = 1;
  std::vector<Syntax> children;
};

// The grammars. Each gives the pieces of `source` as the children of the result.
Result<Syntax> SplitHiveStatements(const Syntax& source);
Result<Syntax> ParseHiveStatement(const Syntax& source);
Result<Syntax> ParseColumnSelection(const Syntax& source);  // SELECT a, b FROM t [LIMIT n]
Result<Syntax> ParsePigScript(const Syntax& source);

// The byte that Hive and Pig make of a delimiter: Java's (byte) of its first char, so 0xFE for 'þ'.
// `text` must not be empty.
char ByteOfCharacter(std::string_view text);

// Returns the script's file, "-e" if the script is the one text, or "-" for standard input.
Result<std::string> PathOfOnlyScript(std::span<const std::string> files, size_t texts);
Result<Syntax> ReadScript(const std::string& path);

// Replaces ${NAME}, and with `bare` also $NAME, where `look_up` knows the name.
std::string Substitute(
    std::string_view text, bool bare,
    const std::function<std::optional<std::string>(const std::string&)>& look_up);

}  // namespace hbulk
