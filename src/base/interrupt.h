#pragma once

#include "hbulk/base/status.h"

namespace hbulk {

// Makes every running and later job of this process stop soon, clean up and return kInterrupted.
// Safe to call from a signal handler.
void RequestInterrupt();

// kInterrupted once RequestInterrupt has been called.
Status CheckInterrupt();

}  // namespace hbulk
