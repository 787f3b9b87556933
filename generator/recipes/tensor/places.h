// The axes and indices that the tensor operators' recipes draw.
#pragma once

#include "generator/step.h"

// Sets the list `axes` to some of the axes, or may leave it out to mean all. Stores the axes in
// force, counted from the front, and gives their number.
size_t step_axes_or_all(Step *step, int rank, int all_percent, int axes[MAX_RANK]);

// A new length for an axis, from 1 to `most`, or now and then 0 if the case has empty tensors.
int64_t step_length(Step *step, int64_t most);

// A position on an axis, favouring the ends. It is 0 if the axis is empty.
int64_t step_position(Step *step, int64_t length);

// The index of a position, from either end. In a case with open results it may be out of range.
int64_t step_spell_index(Step *step, int64_t position, int64_t length);

// Zeroed, of the type that operand `index` takes.
Tensor *step_tensor(Step *step, size_t index, const Shape *shape);

// A diagonal of the matrix in the last two axes, or one that lies outside it.
int64_t step_diagonal(Step *step, const Shape *shape);

// The data's shape, with any length on the axis and perhaps shorter lengths elsewhere.
Shape step_element_shape(Step *step, const Shape *data, int axis, int64_t longest);
