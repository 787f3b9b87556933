// Functions that runtimes approximate. Each result is widened by the profile's allowance for it.
#pragma once

#include "oracle/arithmetic.h"

// Any function but FUNCTION_POW. `math` must be that of a float type.
Cell cell_function(const Arithmetic *math, MathFunction function, Cell x);
Cell cell_pow(const Arithmetic *math, Cell base, Cell exponent);

static inline Cell cell_sqrt(const Arithmetic *math, Cell x) {
    return cell_function(math, FUNCTION_SQRT, x);
}
static inline Cell cell_exp(const Arithmetic *math, Cell x) {
    return cell_function(math, FUNCTION_EXP, x);
}
static inline Cell cell_log(const Arithmetic *math, Cell x) {
    return cell_function(math, FUNCTION_LOG, x);
}
