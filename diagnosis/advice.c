#include "diagnosis/advice.h"

#include <fnmatch.h>

// The first pattern that matches the rule's id applies.
static const struct {
    const char *rules, *advice;
} ADVICE[] = {
    {"cast-out-of-range", "put a Clip to the target type's range before the Cast, and replace NaN "
                          "by Where(IsNaN(x), 0, x)"},
    {"cast-integer-narrowing", "put a Clip to the target type's range before the Cast"},
    {"cast-packed-fraction", "put a Round before the Cast"},
    {"integer-division", "keep the divisor from 0 and -1 with a Where"},
    {"integer-fraction", "compute in floats, and choose the rounding with Floor or Round"},
    {"integer-*", "compute in a wider type, or Clip the operands"},
    {"shift*", "keep the count below the type's width with a Min"},
    {"nan-order", "replace NaN first, by Where(IsNaN(x), c, x)"},
    {"index-out-of-range", "Clip the indices to the axis"},
    {"scatter-*", "make the indices unique, or give a reduction"},
    {"quantize-nan-*", "keep the scale above zero, and replace NaN first"},
    {"*empty*", "handle the empty tensor apart, with an If on its Size"},
    {"*not-finite", "Clip the input to finite values"},
    {"*special", "Clip the input to finite values"},
    {"*infinite*", "Clip the input to finite values"},
    {"literal-formula", "Clip the input, so that no step of the formula overflows"},
    {"*", "keep the node's inputs and attributes clear of the case that the rule names"},
};

const char *portability_advice(const Outcome *outcome) {
    if (outcome->verdict != VERDICT_PORTABILITY || !outcome->rule)
        return NULL;
    size_t row = 0;
    while (fnmatch(ADVICE[row].rules, outcome->rule->id, 0) != 0)
        row++;
    return ADVICE[row].advice;
}
