// The values that a backend computes inside a model.
#pragma once

#include "trial/target.h"

// Maps the name of each value that a node computes to the Value that the target gives it when
// unoptimized. If the target cannot run the case, nothing is added.
MUST_CHECK bool observe_values(Arena *arena, const Target *target, const Case *test_case,
                               size_t set, NameMap *values, Error *error);
