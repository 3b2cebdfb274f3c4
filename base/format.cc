#include "base/format.h"

namespace hbulk {

std::string StrFormatArgs(std::string_view format, std::format_args args) {
  return std::vformat(format, args);
}

}  // namespace hbulk
