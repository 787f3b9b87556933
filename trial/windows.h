// Allowed sets blur over hundreds of nodes, and stop at an operator that the oracle lacks. Such a
// model is judged in overlapping windows, each started from the values that the backend computed.
#pragma once

#include "trial/trial.h"

typedef struct {
    size_t nodes, checked; // Constant aside; a node is checked if a wrong result of it would show
    Trial *trial;          // of the first window that fails, or NULL
    Outcome outcome;
} Windows;

// Whether judging the whole model would let a wrong result through.
bool needs_windows(const Evaluation *evaluation);

MUST_CHECK bool judge_in_windows(Arena *arena, const Case *test_case, size_t set,
                                 const Target *target, Windows *windows, Error *error);
