// A wrong value that a runtime gives by design. Each such trade has a bound, and a result beyond
// it is an ordinary bug.
#pragma once

#include "diagnosis/fault.h"

// Sets the fault's `trade`. `culprit` is the pass that has been blamed, or NULL.
MUST_CHECK bool fault_find_trade(Fault *fault, Trial *trial, const Pass *culprit, Error *error);
