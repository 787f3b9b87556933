// One element as the oracle knows it: a nominal value, and the set of values that a correct runtime
// may return. The set is a range, and perhaps NaN. It is empty of numbers when low > high.
#pragma once

#include "oracle/profile.h"
#include "oracle/rule.h"
#include "support/checked.h"

#include <math.h>

typedef struct {
    union {
        Number nominal; // not rounded until it is stored in a tensor
        const Bytes *text;
    };
    Number low, high;
    const Rule *rule; // why it is open, or what the set rests on; NULL for the plain definition
    uint32_t terms;   // of the sum that made it, which a fusion may extend by a later addend
    bool nan;
    bool open : 1;        // the specification picks no value; so is all that is computed from it
    bool ends_only : 1;   // only low and high themselves are allowed
    bool signed_zero : 1; // if it is zero, it has the nominal value's sign
    bool is_text : 1;
} Cell;

static inline Cell cell_nan(void) {
    return (Cell){.nominal = NAN, .low = INFINITY, .high = -INFINITY, .nan = true};
}

static inline Cell cell_range(Number nominal, Number low, Number high) {
    return (Cell){.nominal = nominal, .low = low, .high = high};
}

static inline Cell cell_exact(Number value) {
    return isnan(value) ? cell_nan() : cell_range(value, value, value);
}

static inline Cell cell_text(const Bytes *text) { return (Cell){.text = text, .is_text = true}; }

// The nominal value is what the `reference` backend will return.
static inline Cell cell_open(const Rule *rule, Number nominal) {
    return (Cell){.nominal = nominal,
                  .low = -INFINITY,
                  .high = INFINITY,
                  .rule = rule,
                  .nan = true,
                  .open = true};
}

static inline Cell cell_under(const Rule *rule, Cell cell) {
    cell.rule = cell.open ? cell.rule : rule;
    return cell;
}

static inline bool cell_has_numbers(Cell cell) { return cell.low <= cell.high; }
static inline bool cell_is_exact(Cell cell) {
    return cell.low == cell.high && !cell.nan && !cell.open;
}
static inline bool cell_is(Cell cell, Number value) {
    return cell_is_exact(cell) && cell.low == value;
}
static inline bool cell_spans(Cell cell, Number value) {
    return cell.low <= value && value <= cell.high;
}
static inline bool cell_may_be_infinite(Cell cell) {
    return cell.low == -INFINITY || cell.high == INFINITY;
}
static inline bool cell_is_finite(Cell cell) { return !cell.nan && !cell_may_be_infinite(cell); }
static inline Number cell_magnitude(Cell cell) { return GREATER(-cell.low, cell.high); }

// Adds a value, which may be NaN, to the set.
static inline void cell_include(Cell *cell, Number value) {
    cell->nan |= isnan(value);
    cell->low = LESSER(cell->low, value);
    cell->high = GREATER(cell->high, value);
    cell->ends_only = false;
}

// Both sets, with the nominal value of the first. Two different texts give an open cell.
Cell cell_union(Cell a, Cell b);

// Moves each end outward by `relative` times its magnitude, plus `absolute`. Infinity stays.
Cell cell_widen(Cell cell, Number relative, Number absolute);

// Allows a subnormal to be zero, where the profile does.
Cell cell_flush(const Arithmetic *math, Cell cell);

// From the exact result of one operation to what a runtime may hold after it, rounded or not.
// A float may overflow or underflow. An integer that does not fit becomes open.
Cell cell_round(const Arithmetic *math, Cell exact);

// Applies a function that never falls as its argument rises, and makes no error of its own.
Cell cell_map_rising(Cell x, Number (*function)(Number));

// `when_true` or `when_false`, or their union if the condition may be either.
Cell cell_select(Cell condition, Cell when_true, Cell when_false);

// Whether the set is narrow enough for a wrong result to show.
bool cell_is_tight(ElementType type, Cell cell);
