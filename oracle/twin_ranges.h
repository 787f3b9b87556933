// Values that a runtime's rounding may give, and the random errors of a twin never would. In a
// twin, the operators to which they matter read a rounded value as a range that holds them.
#pragma once

#include "oracle/call.h"

// A test for equality hangs on one float. An element of `x`, for a test against numbers of its own
// size.
Cell call_near_tie(const Call *call, const Allowed *x, Cell cell);

// All of `x`, in a small case, for a test that may be met when its largest elements cancel.
const Allowed *call_near_ties(Call *call, const Allowed *x);

// A narrow float that is kept wider has bits below the last of its type, which a remainder shows.
const Allowed *call_kept_wider(Call *call, const Allowed *x);
