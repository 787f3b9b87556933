// Conformance: a backend's outputs against those that a case stores.
#pragma once

#include "trial/trial.h"

extern const Allowance RUNNER_TOLERANCE; // that of the official test runner

// Compares at a tolerance, leaving out open elements. A case that stores no
// outputs, and any case if `by_allowed_sets`, is judged by the allowed sets.
MUST_CHECK bool conform_case(Arena *arena, const Case *test_case, const Target *target,
                             bool by_allowed_sets, Allowance tolerance, Outcome *outcome,
                             Error *error);

// Reads a case, and generates inputs if it has none.
MUST_CHECK bool case_read_with_inputs(Arena *arena, const char *path, Case *test_case,
                                      Error *error);
