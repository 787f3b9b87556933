// Two models on the same inputs and the same backend.
#pragma once

#include "trial/difference.h"
#include "trial/trial.h"

typedef struct {
    Trial *first, *second; // with as many data sets, which hold the same values
    const Target *target;
    Allowance accepted;
    // The results. They are of the first data set in which the models differ, or else the last.
    size_t set;
    Differences outputs;
    bool differs;
    bool one_quantizes; // and its noise is then left out, or it would hide what quantizing cost
    const char *first_difference; // a value of the first model, or NULL
} Comparison;

// The feeds under the names and types that `to` takes. Inputs are paired by name, or else by place.
MUST_CHECK bool feeds_translate(Arena *arena, const Graph *from, const Graph *to, Feeds feeds,
                                Feeds *translated, Error *error);

// Fails if the backend cannot run either model. An interrupt leaves the results so far.
MUST_CHECK bool compare_models(Comparison *comparison, Error *error);
