// A test for equality hangs on one float. A runtime's rounding may land on it, where the random
// errors of a twin almost never do. So in a twin, such a test reads a rounded value as a range.
#pragma once

#include "oracle/call.h"

// An element of `x`, for a test against numbers of its own size.
Cell call_near_tie(const Call *call, const Allowed *x, Cell cell);

// All of `x`, in a small case, for a test that may be met when its largest elements cancel.
const Allowed *call_near_ties(Call *call, const Allowed *x);
