#pragma once

#include <new>
#include <system_error>
#include <thread>
#include <vector>

#include "base/context.h"

namespace hbulk {

// Adds a thread to `threads`, or does nothing if the system's limits allow no more. Callers must be
// able to go on with the threads that they have.
template <typename Work>
void TryStartThread(std::vector<std::jthread>& threads, Work work) {
  try {
    threads.emplace_back([work = std::move(work), job = Context::CurrentJob()] {
      const Context context(job);
      work();
    });
  } catch (const std::system_error&) {
    return;
  } catch (const std::bad_alloc&) {
    return;
  }
}

}  // namespace hbulk
