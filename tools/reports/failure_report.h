#pragma once

#include "tools/console.h"

namespace hbulk {

// The program's exit status after this failure.
int ExitStatusOf(const Status& failure);

// Takes the message apart, which by convention reads "FILE, line N: CAUSE; CURE".
Json FailureAsJson(const Status& failure);

// Tells of the failure on standard error.
void PrintFailure(const Status& failure);

}  // namespace hbulk
