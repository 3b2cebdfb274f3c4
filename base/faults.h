// The seam through which tests make the file layer fail.
#pragma once

#include <atomic>
#include <string_view>

namespace hbulk {

inline constexpr int kShortTransfer = -1;

// Asked before each "read", "write", "sync", "rename" and "exchange", on any thread. Returns zero
// to let it go ahead, an errno to fail it with, or kShortTransfer to let it move a part only.
inline std::atomic<int (*)(std::string_view action)> fault_hook{nullptr};

inline int InjectedFault(std::string_view action) {
  const auto hook = fault_hook.load(std::memory_order_relaxed);
  return hook == nullptr ? 0 : hook(action);
}

}  // namespace hbulk
