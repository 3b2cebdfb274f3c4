#pragma once

#include <new>
#include <system_error>
#include <thread>
#include <vector>

namespace hbulk {

// Adds a thread, unless the system's limits allow no more. Work that has one thread needs no other.
template <typename Work>
void TryStartThread(std::vector<std::jthread>& threads, Work work) {
  try {
    threads.emplace_back(std::move(work));
  } catch (const std::system_error&) {
    return;
  } catch (const std::bad_alloc&) {
    return;
  }
}

}  // namespace hbulk
