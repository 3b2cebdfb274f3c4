#include "records/sql/connection_string.h"

#include "base/format.h"
#include "base/text.h"

namespace hbulk {

std::map<std::string, std::string> ParseAttributes(std::string_view text) {
  std::map<std::string, std::string> attributes;
  for (size_t equals = 0; (equals = text.find('=')) != std::string_view::npos;) {
    const std::string_view key = text.substr(0, equals);
    std::string& value = attributes[ToLower(Trim(key.substr(key.rfind(';') + 1)))];
    value.clear();
    text.remove_prefix(std::min(text.find_first_not_of(' ', equals + 1), text.size()));
    const bool braced = text.starts_with('{');
    size_t at = braced ? 1 : 0;
    for (; at < text.size() && (text[at] != (braced ? '}' : ';') || text.substr(at, 2) == "}}");
         ++at) {
      value += text[at];
      if (braced && text[at] == '}') ++at;
    }
    if (!braced) value = std::string(Trim(value));
    text.remove_prefix(at);
  }
  return attributes;
}

bool IsPasswordKey(std::string_view key) {
  return key.ends_with("pwd") || key.ends_with("password");
}

std::string WithoutPasswords(std::string_view connection) {
  const std::map<std::string, std::string> attributes = ParseAttributes(connection);
  std::string kept;
  bool dropped = false;
  for (const auto& [key, value] : attributes) {
    const bool is_secret = IsPasswordKey(key) || (key == "pqopt" && value.contains("password"));
    dropped = dropped || is_secret;
    if (!is_secret) kept += OdbcAttribute(key, value);
  }
  return dropped ? kept : std::string(connection);
}

std::string OdbcAttribute(std::string_view key, std::string_view value) {
  if (value.find_first_of(";{}=+%") == std::string_view::npos && Trim(value) == value) {
    return StrFormat("{}={};", key, value);
  }
  std::string text = StrFormat("{}={{", key);
  for (const char c : value) text.append(c == '}' ? 2 : 1, c);
  return text + "};";
}

}  // namespace hbulk
