// ODBC's connection strings: KEY=VALUE;KEY={VALUE};...
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace hbulk {

// Returns the attributes by key in lower case. If a key occurs twice, the later value counts.
std::map<std::string, std::string> ParseAttributes(std::string_view text);
// "KEY=VALUE;", in braces if the value needs them.
std::string OdbcAttribute(std::string_view key, std::string_view value);

// Takes a key in lower case.
bool IsPasswordKey(std::string_view key);
std::string WithoutPasswords(std::string_view connection);

}  // namespace hbulk
