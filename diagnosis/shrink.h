// The minimizer, with a fault on a backend as its predicate.
#pragma once

#include "diagnosis/fault.h"
#include "minimizer/minimizer.h"

typedef struct {
    const Fault *fault;
    bool same_culprit, nodes_only;
    double deadline;
    void (*progress)(void *context, const Case *best, size_t tries); // may be NULL
    void *context;
    bool cuts_only;
    Messages earlier; // taken from the case
} Shrinking;

MUST_CHECK bool shrink(Arena *arena, const Case *test_case, size_t set, const Shrinking *shrinking,
                       Case *result, Error *error);

// The case with only one of its data sets, and no stored outputs.
Case case_with_set(Arena *arena, const Case *test_case, size_t set);
