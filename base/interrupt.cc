#include "hbulk/interrupt.h"

#include <atomic>

namespace hbulk {
namespace {

std::atomic<bool> interrupted{false};
thread_local int shields = 0;

}  // namespace

void RequestInterrupt() { interrupted = true; }

Status CheckInterrupt() {
  return interrupted && shields == 0 ? Status(Status::Code::kInterrupted, "interrupted") : Status();
}

InterruptShield::InterruptShield() { ++shields; }
InterruptShield::~InterruptShield() { --shields; }

}  // namespace hbulk
