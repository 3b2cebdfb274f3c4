#include "base/page_memory.h"

#include <sys/mman.h>

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {

void PageUnmapper::operator()(char* pages) const { munmap(pages, size); }

Result<PageMemory> AllocatePages(size_t size) {
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) {
    return IoError("cannot reserve {} of memory; give a lower --memory", FormatSize(size));
  }
  madvise(pages, size, MADV_HUGEPAGE);
  return PageMemory(static_cast<char*>(pages), PageUnmapper{size});
}

}  // namespace hbulk
