// Why an element may or may not have a value: the reading of the specification that a verdict
// rests on. A rule that only one family needs is defined beside that family's kernels.
#pragma once

#include <stdbool.h>

typedef enum {
    BASIS_DEFINED,   // the specification states one answer
    BASIS_CUSTOM,    // it is silent, and one custom is universal
    BASIS_SILENT,    // it gives no answer, or more than one
    BASIS_UNDEFINED, // it says that there is none, or forbids the input
} Basis;

typedef struct {
    const char *id; // stored with findings, so it never changes
    Basis basis;
    const char *text;
    bool permits_error; // a runtime may answer with a clean error
    bool random;        // two runs may differ
    bool of_pairs;      // it rests on what an earlier node did, which a twin has forgotten
} Rule;

const char *basis_name(Basis basis);

extern const Rule RULE_DEFINITION, RULE_ROUNDING, RULE_IEEE, RULE_INTEGER_OVERFLOW,
    RULE_INTEGER_DIVISION, RULE_INTEGER_FRACTION, RULE_NAN_ORDER, RULE_INDEX_RANGE, RULE_AXIS_TWICE,
    RULE_LITERAL_FORMULA, RULE_ZERO_TIMES_SPECIAL, RULE_EMPTY_IN_BODY, RULE_RANDOM;
extern const Rule RULE_UNUSED_PART, RULE_FINITE_MATH, RULE_UNBOUNDED_ERROR;
