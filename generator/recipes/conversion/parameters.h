// The types, scales and zero points of quantized operands, drawn as a calibration would find them.
#pragma once

#include "generator/step.h"

// Settles the type of a quantized input: mostly the one that the graph last used, or one of 8 bits.
ElementType step_quantized_type(Step *step, size_t index);

// The largest finite magnitude in a tensor, or 1 if that is zero.
Number tensor_reach(const Allowed *tensor);

// Scales near `typical`, which differ from one element to the next.
const Allowed *step_scale(Step *step, size_t index, const Shape *shape, Number typical);

// In `percent` of nodes, and wherever a motif names one. Otherwise NULL.
const Allowed *step_zero_point(Step *step, size_t index, const Shape *shape, int percent);
