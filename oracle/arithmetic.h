// The basic operations on cells, for integers and floats alike. Each result holds all that a
// runtime may get from any values in its operands' sets, with the operation's own rounding.
#pragma once

#include "oracle/cell.h"

// Starts the result of an operation on two cells: open if either is, NaN if either may be, and
// with no numbers yet. If cell_needs_numbers, the caller adds them with cell_include.
Cell cell_begin(Cell a, Cell b, Number nominal);
static inline bool cell_needs_numbers(Cell a, Cell b) {
    return !a.open && !b.open && cell_has_numbers(a) && cell_has_numbers(b);
}

// A constant of a formula, which a runtime holds only as exactly as the type allows.
Cell cell_constant(const Arithmetic *math, Number value);

Cell cell_add(const Arithmetic *math, Cell a, Cell b);
Cell cell_subtract(const Arithmetic *math, Cell a, Cell b);
Cell cell_multiply(const Arithmetic *math, Cell a, Cell b);
Cell cell_divide(const Arithmetic *math, Cell a, Cell b); // floats also by way of a reciprocal
Cell cell_reciprocal(const Arithmetic *math, Cell x);
Cell cell_negate(const Arithmetic *math, Cell x);
Cell cell_abs(const Arithmetic *math, Cell x);
Cell cell_square(const Arithmetic *math, Cell x);

// The absolute value, even where an integer type cannot hold it.
Cell cell_size(Cell x);

// Whether an integer division may be by zero, or of the least value by -1.
bool cell_division_may_fail(const Arithmetic *math, Cell a, Cell b);

// With NaN among the operands, these are open.
Cell cell_min(const Arithmetic *math, Cell a, Cell b);
Cell cell_max(const Arithmetic *math, Cell a, Cell b);

// The product with no rounding at all.
Cell cell_exact_product(Cell a, Cell b);

// These give bool cells, with IEEE's answer for NaN.
Cell cell_less(const Arithmetic *math, Cell a, Cell b);
Cell cell_less_or_equal(const Arithmetic *math, Cell a, Cell b);
Cell cell_equal(const Arithmetic *math, Cell a, Cell b);
