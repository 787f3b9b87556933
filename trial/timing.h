// How long backends take to load a model and to run it, measured in turn so that both meet the
// same machine.
#pragma once

#include "trial/target.h"

typedef struct {
    double load, run;
} Timing;

// Gives a timing for each target, at its highest level: the best of some rounds. `problem` is set
// if a target cannot run the case.
MUST_CHECK bool time_case(Arena *arena, const Case *test_case, Targets targets, double seconds,
                          Timing *timings, const char **problem, Error *error);
