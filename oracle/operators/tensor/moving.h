// What the kernels that move elements have in common.
#pragma once

#include "oracle/indexing.h"

// The version of an operator from which its axes and indices may count from the back.
enum { NEGATIVES_VERSION = 11 };

// Older versions do not speak of negative axes and indices, so there a runtime may refuse one.
void call_note_negative(Call *call, int64_t value);
void call_note_negatives(Call *call, Integers values);
int call_axis_attribute(Call *call, int rank);

// The axes that a list names, in its order, or the first `count` axes if there is no list.
const int *call_listed_axes(Call *call, int rank, size_t count);

// As call_integers_named, but a runtime may refuse an input whose rank is not 1.
bool call_list_named(Call *call, const char *name, Integers *list);

Integers call_list(Call *call, const Allowed *tensor); // of a tensor that must have rank 1
Cell call_single(Call *call, const Allowed *tensor);
// Zero, false or the empty text.
Cell cell_blank(ElementType type);

// The same nominal value, which may be a text, with anything allowed.
Cell cell_opened(const Rule *rule, Cell cell);

// The union of two results that `rule` leaves a choice between, with the nominal value of `a`.
Cell cell_either(const Rule *rule, Cell a, Cell b);

// The slices of a tensor at the given positions along an axis.
Allowed *call_taken(Call *call, const Allowed *x, int axis, const size_t *positions, size_t count);

// Element i of the result is the one at `start` plus its position in `view` times the strides. The
// result has `shape`, which holds as many elements as the view.
Allowed *call_strided(Call *call, const Allowed *x, const Shape *view, const int64_t *strides,
                      int64_t start, const Shape *shape);

// The shape of Concat's result, and its axis.
Shape call_joined_shape(Call *call, int *joined_axis);

// The remainder that is never negative.
static inline int64_t wrap_position(int64_t position, int64_t length) {
    int64_t remainder = position % length;
    return remainder < 0 ? remainder + length : remainder;
}
