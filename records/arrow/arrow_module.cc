#include "records/arrow/arrow_module.h"

#include "base/shared_library.h"

namespace hbulk {
namespace {

struct ArrowLibrary : SharedLibrary {
  ArrowLibrary() : SharedLibrary("libhbulk_arrow.so", "hbulk whole, with its lib/hbulk") {}
  decltype(&hbulk::HbulkArrowModule) const get =
      Find<decltype(&hbulk::HbulkArrowModule)>("HbulkArrowModule");
};

}  // namespace

Result<const ArrowModule*> LoadArrowModule() {
  HB_ASSIGN(const ArrowLibrary* library, SharedLibrary::Get<ArrowLibrary>());
  return library->get();
}

}  // namespace hbulk
