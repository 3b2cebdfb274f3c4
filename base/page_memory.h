#pragma once

#include <cstddef>
#include <memory>

#include "hbulk/status.h"

namespace hbulk {

struct PageUnmapper {
  size_t size = 0;
  void operator()(char* pages) const;
};

// Page-aligned memory straight from the kernel. It costs nothing until it is touched, and goes
// back at once when released.
using PageMemory = std::unique_ptr<char, PageUnmapper>;

// Asks for huge pages, which make first touch and random access several times cheaper.
Result<PageMemory> AllocatePages(size_t size);

}  // namespace hbulk
