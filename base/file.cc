#include "hbulk/file.h"

#include "base/bytes.h"
#include "base/errors.h"

namespace hbulk {

Status CopyStream(InputStream& from, OutputStream& to) {
  for (std::string bytes(kMiB, '\0'); bytes.size() == kMiB;) {
    HB_ASSIGN(const size_t size, from.Read(bytes));
    bytes.resize(size);
    HB_TRY(to.Write(bytes));
  }
  return {};
}

}  // namespace hbulk
