// Allowed sets blur over hundreds of nodes, noise hides small faults, and both stop at an operator
// that the oracle lacks. So each node is also judged from the backend's own inputs to it, and so
// are windows of neighbouring nodes, which an optimizer can fuse.
#pragma once

#include "trial/trial.h"

typedef struct {
    size_t nodes, checked; // Constant aside; a node is checked if a wrong result of it would show
    const char *problem;   // why the first node that is not checked is not
    Trial *trial;          // of the first window that fails, or NULL
    Outcome outcome;
} Windows;

// Whether judging only the outputs would let a wrong result through.
bool needs_windows(const Evaluation *evaluation);

// Stops at the first failure. If it is interrupted, `windows` tells how far it came.
MUST_CHECK bool judge_in_windows(Trial *whole, size_t set, const Target *target, bool nodes_only,
                                 Windows *windows, Error *error);
