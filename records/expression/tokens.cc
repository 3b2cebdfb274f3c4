#include "records/expression/tokens.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

bool IsWordByte(uint8_t c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; }

size_t SizeOfNumber(std::string_view rest) {
  const auto after_digits = [&](size_t from) {
    return std::min(rest.find_first_not_of("0123456789", from), rest.size());
  };
  size_t size = after_digits(0);
  if (rest.substr(size).starts_with('.')) size = after_digits(size + 1);
  const std::string mark = ToLower(rest.substr(size, 2));
  if ((mark == "e-" || mark == "e+") && after_digits(size + 2) > size + 2) size += 2;
  while (size < rest.size() && IsWordByte(rest[size])) ++size;
  return size;
}

// Returns more than the size of `rest` if the quote is never closed.
size_t SizeOfQuoted(std::string_view rest) {
  const char quote = rest[0];
  for (size_t at = 1; at < rest.size(); ++at) {
    if (quote == '`' ? rest.substr(at).starts_with("``") : rest[at] == '\\') {
      ++at;
    } else if (rest[at] == quote) {
      return at + 1;
    }
  }
  return rest.size() + 1;
}

// The kind is kEnd for a space or a comment.
std::pair<Token::Kind, size_t> MeasureToken(std::string_view rest) {
  using enum Token::Kind;
  const auto is_digit_at = [&](size_t at) {
    return at < rest.size() && rest[at] >= '0' && rest[at] <= '9';
  };
  if (std::isspace(static_cast<uint8_t>(rest[0])) != 0) return {kEnd, 1};
  if (rest.starts_with("--")) return {kEnd, std::min(rest.find('\n'), rest.size())};
  if (rest.starts_with("/*")) return {kEnd, std::min(rest.find("*/", 2), rest.size()) + 2};
  if (rest[0] == '\'' || rest[0] == '"') return {kString, SizeOfQuoted(rest)};
  if (rest[0] == '`') return {kQuotedName, SizeOfQuoted(rest)};
  if (is_digit_at(rest[0] == '.' ? 1 : 0)) return {kNumber, SizeOfNumber(rest)};
  if (IsWordByte(rest[0]))
    return {kWord, std::ranges::find_if_not(rest, IsWordByte) - rest.begin()};
  for (const std::string_view sign : {"<=>", "<=", ">=", "<>", "!=", "==", "||", "::", ".."}) {
    if (rest.starts_with(sign)) return {kSign, sign.size()};
  }
  return {kSign, 1};
}

}  // namespace

bool Token::Is(std::string_view word) const {
  return (kind == Kind::kWord || kind == Kind::kSign) && SameName(text, word);
}

bool Token::IsOneOf(std::initializer_list<std::string_view> words) const {
  return std::ranges::any_of(words, [this](std::string_view word) { return Is(word); });
}

std::string Token::Name() const {
  if (kind != Kind::kQuotedName) return std::string(text);
  std::string name;
  for (size_t at = 1; at + 1 < text.size(); at += text[at] == '`' ? 2 : 1) name += text[at];
  return name;
}

Result<TokenReader> TokenReader::Open(std::string_view text) {
  TokenReader reader;
  size_t position = 1;
  while (!text.empty()) {
    const auto [kind, size] = MeasureToken(text);
    if (size > text.size())
      return AtCharacter(position, UsageError("{} is never closed", Quote(text)));
    const std::string_view piece = std::exchange(text, text.substr(size)).substr(0, size);
    if (kind != Token::Kind::kEnd) reader.tokens_.push_back({kind, piece, position});
    position += std::ranges::count_if(piece, [](uint8_t c) { return (c & 0xC0) != 0x80; });
  }
  reader.tokens_.push_back({.position = position});
  return reader;
}

const Token& TokenReader::Peek(size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token& TokenReader::Next() {
  const Token& token = Peek();
  ++next_;
  return token;
}

bool TokenReader::Take(std::string_view word) {
  if (!Peek().Is(word)) return false;
  ++next_;
  return true;
}

Status TokenReader::Demand(std::string_view word) {
  return Take(word) ? Status() : Expected(Quote(word));
}

Result<std::string> TokenReader::TakeName() {
  if (!Peek().is_name()) return Expected("a name");
  return Next().Name();
}

Status TokenReader::Expected(std::string_view what) const {
  const Token& found = Peek();
  return AtCharacter(found.position,
                     UsageError("expected {}, but found {}", what,
                                found.kind == Token::Kind::kEnd ? "the end" : Quote(found.text)));
}

Status TokenReader::CheckAtEnd() const {
  return Peek().kind == Token::Kind::kEnd ? Status() : Expected("an operator or the end");
}

Status AtCharacter(size_t position, const Status& status) {
  return position == 0 ? status : status.Within(StrFormat("character {}", position));
}

void AppendJavaEscape(std::string_view& rest, std::string& out) {
  const bool unicode = rest[0] == 'u';
  const std::string_view digits = rest.substr(unicode ? 1 : 0, unicode ? 4 : 3);
  unsigned code = 0;
  const char* end = std::from_chars(digits.begin(), digits.end(), code, unicode ? 16 : 8).ptr;
  if (end == digits.end() && digits.size() == (unicode ? 4 : 3) && (unicode || code < 0x100)) {
    // An octal escape is a byte, and \u is a character, which becomes UTF-8.
    const int more = !unicode || code < 0x80 ? 0 : code < 0x800 ? 1 : 2;
    out += static_cast<char>(code >> 6 * more | (more == 0 ? 0 : more == 1 ? 0xC0 : 0xE0));
    for (int i = more; i-- > 0;) out += static_cast<char>(0x80 | (code >> 6 * i & 0x3F));
    rest.remove_prefix(end - rest.begin());
    return;
  }
  const size_t letter = std::string_view("tnrb0").find(rest[0]);
  out += letter == std::string_view::npos ? rest[0] : "\t\n\r\b"[letter];
  rest.remove_prefix(1);
}

}  // namespace hbulk
