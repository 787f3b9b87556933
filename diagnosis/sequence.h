// A crash that needs the damage, or the leaks, of models that the process ran before.
#pragma once

#include "diagnosis/fault.h"

// If the requests in `earlier` make the crash repeat in a fresh process, `trial` becomes that of a
// case with as few and as small ones as are found by the deadline, and `repeats` is set.
MUST_CHECK bool shrink_sequence(Fault *fault, Trial *trial, Messages earlier, double deadline,
                                bool *repeats, Error *error);

// The operators of those models, if they are few enough to be told apart.
Names sequence_operators(Arena *arena, Messages earlier);
