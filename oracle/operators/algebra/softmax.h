// Softmax and its logarithms over arrays of cells, of a float type.
//
// The prose of the specification takes exponentials as they come, and its function bodies first
// subtract the maximum. Each result holds both, so it is loose where the former would overflow.
#pragma once

#include "oracle/cell.h"

// `y` must not overlap `x`. A row that may hold +inf, or only -inf, allows 0 to 1 and NaN.
void cells_softmax(const Arithmetic *math, const Cell *x, size_t count, Cell *y);
void cells_log_softmax(const Arithmetic *math, const Cell *x, size_t count, Cell *y);

Cell cells_log_sum_exp(const Arithmetic *math, const Cell *x, size_t count);
