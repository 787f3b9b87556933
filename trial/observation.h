// The values that a backend computes inside a model when it is not optimized.
#pragma once

#include "trial/excerpt.h"
#include "trial/target.h"

// A real model's values would not fit in memory together, so it runs one segment at a time.
typedef struct {
    const Target *target;
    const Evaluation *evaluation;
    Excerpts excerpts;   // its values include all that the segment in hand reads and computes
    size_t from, to;     // the segment in hand
    const char *problem; // why the backend did not run the next one
    Arena *held, *spare;
    Names live;
} Observation;

// `evaluation` is of the same data set, and tells how large the values are.
Observation observation_begin(Arena *arena, const Target *target, const Case *test_case, size_t set,
                              const Evaluation *evaluation);
void observation_end(Observation *observation);

// Runs the next segment. `more` is false after the last, or if the backend cannot run it.
MUST_CHECK bool observation_next(Observation *observation, bool *more, Error *error);

// All at once: maps the name of each value that a node computes to its Value. If the target cannot
// run the case, nothing is added.
MUST_CHECK bool observe_values(Arena *arena, const Target *target, const Case *test_case,
                               size_t set, NameMap *values, Error *error);
