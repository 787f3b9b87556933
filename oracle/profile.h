// An accuracy profile: how much a correct runtime may lose to rounding, for each element type.
#pragma once

#include "model/element_type.h"
#include "support/arena.h"

#include <math.h>

typedef enum {
    FUNCTION_SQRT,
    FUNCTION_EXP,
    FUNCTION_LOG,
    FUNCTION_POW,
    FUNCTION_SIN,
    FUNCTION_COS,
    FUNCTION_TAN,
    FUNCTION_ASIN,
    FUNCTION_ACOS,
    FUNCTION_ATAN,
    FUNCTION_SINH,
    FUNCTION_COSH,
    FUNCTION_TANH,
    FUNCTION_ASINH,
    FUNCTION_ACOSH,
    FUNCTION_ATANH,
    FUNCTION_ERF,
    FUNCTION_SIGMOID,
    FUNCTION_LOG1P,
    FUNCTION_EXPM1,
    FUNCTION_COUNT
} MathFunction;

typedef struct {
    double relative, absolute;
} Allowance;

// What a shading language adds to the allowance of a function.
typedef struct {
    double growth;  // of the relative error, with the size of the argument
    double within;  // the largest argument for which there is a bound, or 0
    bool inherited; // it may be computed by its formula in other functions
} Latitude;

// How a runtime may compute in one element type. Bool counts as an integer.
typedef struct {
    ElementType type;
    bool integer, flushes;
    bool finite_math; // an operation on or to infinity or NaN may give anything
    bool careful; // without the ways to compute that are lawful, but lose far more than is needed
    Number lowest, largest, least_normal;
    Number unit;      // the relative error of one operation
    Number sum_unit;  // the same for one step of a sum
    Number division;  // what a division may lose beyond one operation
    Number underflow; // the absolute error of one operation whose result is subnormal
    Allowance functions[FUNCTION_COUNT];
    Latitude latitudes[FUNCTION_COUNT];
} Arithmetic;

// What the oracle may spend on one run of a large case.
typedef struct {
    double seconds;
    size_t bytes;
} Budget;

typedef struct Profile {
    const char *name;
    Allowance tolerance;
    Budget budget;
    const struct Profile *careful; // the same, for a runtime that makes no needless error
    Arithmetic arithmetic[TYPE_COUNT];
} Profile;

// The roundings that a careful sum of so many terms comes to. They add up like a random walk.
static inline double careful_roundings(size_t terms) {
    return fmin((double)terms, 2 + sqrt((double)terms));
}

// `name` is "default", "strict", "wgsl", or the path of a YAML file that changes the default's
// keys.
MUST_CHECK bool profile_load(Arena *arena, const char *name, const Profile **profile, Error *error);
