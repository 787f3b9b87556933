#include "oracle/rule.h"

const char *basis_name(Basis basis) {
    static const char *const NAMES[] = {"defined", "custom", "silent", "undefined"};
    return NAMES[basis];
}

const Rule RULE_DEFINITION = {"definition", BASIS_DEFINED,
                              "the operators' definitions give exactly one result"};
const Rule RULE_ROUNDING = {"rounding", BASIS_DEFINED,
                            "the operators' definitions give the result, up to the rounding that "
                            "the accuracy profile allows"};
const Rule RULE_IEEE = {"ieee-special-values", BASIS_CUSTOM,
                        "poles, domain errors and NaN behave as in IEEE 754"};
const Rule RULE_FINITE_MATH = {
    "finite-math", BASIS_SILENT,
    "a shading language leaves arithmetic with infinity or NaN to the driver"};
const Rule RULE_UNBOUNDED_ERROR = {
    "unbounded-error", BASIS_SILENT,
    "a shading language states no accuracy for this function of so large an argument"};
const Rule RULE_INTEGER_OVERFLOW = {"integer-overflow", BASIS_SILENT,
                                    "integer arithmetic that overflows has no stated result"};
const Rule RULE_INTEGER_DIVISION = {
    "integer-division", BASIS_SILENT,
    "integer division by zero, or of the least value by -1, has no stated result",
    .permits_error = true};
const Rule RULE_INTEGER_FRACTION = {
    "integer-fraction", BASIS_SILENT,
    "no rule says how a fraction in an integer operator is rounded"};
const Rule RULE_NAN_ORDER = {"nan-order", BASIS_SILENT, "NaN has no stated place in an order"};
const Rule RULE_INDEX_RANGE = {"index-out-of-range", BASIS_UNDEFINED,
                               "an index out of range is invalid input", .permits_error = true};
const Rule RULE_AXIS_TWICE = {"axis-listed-twice", BASIS_SILENT,
                              "an axis that is listed twice has no stated meaning",
                              .permits_error = true};
const Rule RULE_LITERAL_FORMULA = {
    "literal-formula", BASIS_SILENT,
    "where the literal formula overflows, both its value and its limit are defensible"};
const Rule RULE_ZERO_TIMES_SPECIAL = {
    "zero-times-special", BASIS_SILENT,
    "a zero factor on infinity or NaN may be computed or skipped"};
const Rule RULE_EMPTY_IN_BODY = {
    "empty-in-function-body", BASIS_SILENT,
    "the prose does not mention this empty tensor, and the function body is undefined on it",
    .permits_error = true};
const Rule RULE_UNUSED_PART = {
    "unused-part", BASIS_UNDEFINED,
    "padding, the free rows of a cache and an output that serves no purpose have no stated values"};
const Rule RULE_RANDOM = {"random", BASIS_UNDEFINED,
                          "no generator is named, so random values are known only by their range",
                          .random = true};
