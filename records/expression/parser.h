// Hive's syntax for expressions. An error gives the position of its cause.
#pragma once

#include <optional>

#include "records/expression/expression.h"
#include "records/expression/tokens.h"

namespace hbulk {

// One entry of a SELECT list.
struct SelectItem {
  std::optional<Expression> value;  // Nothing for *, which stands for every field.
  // The alias, or else the field's name, or _c0, _c1 and so on as in Hive. For t.*, it is t.
  std::string name;
};

// Each of these takes its tokens, and stops at the first token that cannot continue them.
Result<Expression> TakeExpression(TokenReader& tokens);
Result<std::vector<SelectItem>> TakeSelectList(TokenReader& tokens);
// "(1, 'a'), (2, 'b')". Every row has the same number of values.
Result<std::vector<std::vector<Expression>>> TakeRows(TokenReader& tokens);
// "[AS] name". Returns an empty string if there is no alias.
Result<std::string> TakeAlias(TokenReader& tokens);

// Applies one of the functions above to the whole of `text`.
template <typename T>
Result<T> ParseAllOf(std::string_view text, Result<T> (*take)(TokenReader&)) {
  Result<TokenReader> tokens = TokenReader::Open(text);
  if (!tokens.ok()) return tokens.status();
  Result<T> taken = take(*tokens);
  if (const Status end = tokens->CheckAtEnd(); taken.ok() && !end.ok()) return end;
  return taken;
}

}  // namespace hbulk
