#include "hbulk/base/interrupt.h"

#include <atomic>

namespace hbulk {
namespace {

std::atomic<bool> interrupted{false};

}  // namespace

void RequestInterrupt() { interrupted = true; }

Status CheckInterrupt() {
  return interrupted ? Status(Status::Code::kInterrupted, "interrupted") : Status();
}

}  // namespace hbulk
