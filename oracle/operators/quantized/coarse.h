// An activation that a kernel may quantize to 8 bits for itself, in a way that is not stated.
#pragma once

#include "oracle/cell.h"

// Half a step of symmetric int8, as a share of the largest magnitude. That of uint8 with a zero
// point is never more.
#define HALF_STEP_OF_INT8 (1.0 / 254)

// Infinite if some cell is open, or may be NaN.
Number cells_magnitude(const Cell *cells, size_t count);

// Lets each cell be half a step off, under a scale for magnitudes up to `largest`.
void cells_allow_int8(Cell *cells, size_t count, Number largest);

extern const Rule RULE_SUMMED_APART;

// A product in int8, whose sums of codes and of zero points may each reach so far.
Cell cell_allow_sums_apart(Cell total, Number reach);
