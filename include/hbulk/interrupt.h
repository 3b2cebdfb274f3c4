#pragma once

#include "hbulk/status.h"

namespace hbulk {

// Makes every running and later job of this process stop soon, clean up and return kInterrupted.
// Safe to call from a signal handler.
void RequestInterrupt();

// kInterrupted once RequestInterrupt has been called, or the stop token of the calling thread's job
// has been triggered.
Status CheckInterrupt();

// While a shield exists, its thread ignores interrupts, so that it can finish cleaning up on a
// server.
class InterruptShield {
 public:
  InterruptShield();
  InterruptShield(const InterruptShield&) = delete;
  InterruptShield& operator=(const InterruptShield&) = delete;
  ~InterruptShield();
};

}  // namespace hbulk
