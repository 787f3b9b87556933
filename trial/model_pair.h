// Two models to be compared, and what the comparison has found.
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
