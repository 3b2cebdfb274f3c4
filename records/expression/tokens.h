// The words, numbers, strings and signs of an expression or a query. Hive and Pig share them.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "hbulk/status.h"

namespace hbulk {

struct Token {
  enum class Kind : uint8_t { kEnd, kWord, kQuotedName, kNumber, kString, kSign };

  // Whether this is that sign, or that word in any letter case.
  bool Is(std::string_view word) const;
  bool IsOneOf(std::initializer_list<std::string_view> words) const;
  bool is_name() const { return kind == Kind::kWord || kind == Kind::kQuotedName; }
  std::string Name() const;  // Without backquotes.

  Kind kind = Kind::kEnd;
  std::string_view text;  // As written. A number includes any letters after it, as in 7L.
  size_t position = 0;    // In characters, from 1.
};

// Hands out the tokens of a text in turn, and leaves out spaces and comments. After the last token
// it gives kEnd for ever.
class TokenReader {
 public:
  // `text` must outlive the reader. Fails at a quote that is never closed.
  static Result<TokenReader> Open(std::string_view text);

  const Token& Peek(size_t ahead = 0) const;
  const Token& Next();

  // Takes the next token if it is that word or sign.
  bool Take(std::string_view word);
  Status Demand(std::string_view word);
  Result<std::string> TakeName();

  // The error for a next token that is not `what`.
  Status Expected(std::string_view what) const;
  Status CheckAtEnd() const;

 private:
  std::vector<Token> tokens_;
  size_t next_ = 0;
};

// Puts "character N" before the message of an error.
Status AtCharacter(size_t position, const Status& status);

// Takes what follows a backslash off `rest`, and appends what it stands for, as in Java.
void AppendJavaEscape(std::string_view& rest, std::string& out);

}  // namespace hbulk
