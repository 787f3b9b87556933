// How far two results for the same output are apart, and whether rounding explains that.
#pragma once

#include "oracle/noise.h"

// One side's result. `noise` is NULL if it does not count.
typedef struct {
    const Value *value;
    Noise *noise;
    size_t output;
} Side;

typedef struct {
    const char *name;
    const char *form;           // set if they differ in type or shape, which it tells
    double largest, mean, size; // the largest difference; the root mean squares of it and the first
    double noise;               // the root mean square of the noise, or NaN if it is not known
    bool differs;
} Difference;

typedef LIST(Difference) Differences;

// They differ if neither the noise nor `accepted` explains it. Where no noise can be measured,
// `fallback` takes its place.
Difference difference_of(Arena *arena, const char *name, Side first, Side second,
                         Allowance accepted, Allowance fallback);
