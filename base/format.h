#pragma once

#include <format>
#include <string>
#include <string_view>

namespace hbulk {

std::string StrFormatArgs(std::string_view format, std::format_args args);

// std::format, with its engine compiled once. A direct call adds seconds to each file's build.
template <typename... Args>
std::string StrFormat(std::format_string<Args...> format, Args&&... args) {
  return StrFormatArgs(format.get(), std::make_format_args(args...));
}

}  // namespace hbulk
