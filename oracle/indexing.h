// Axes, broadcasting and the order in which kernels visit elements.
#pragma once

#include "oracle/call.h"

typedef uint32_t AxisSet;

static inline AxisSet axis_span(int from, int to) {
    return ((AxisSet)1 << to) - ((AxisSet)1 << from);
}
static inline bool axis_set_has(AxisSet axes, int axis) { return axes >> axis & 1; }

// An axis in [-rank, rank), counted from the front.
int call_axis(Call *call, int64_t axis, int rank);

// An axis that is listed twice puts the call in doubt.
AxisSet call_axis_set(Call *call, Integers axes, int rank);

Shape call_shape_of(Call *call, Integers dims);
void call_append_dim(Call *call, Shape *shape, int64_t dim);
void shape_strides(const Shape *shape, int64_t strides[MAX_RANK]);

// Steps to the next position in row-major order. After the last it is back at zero, and false.
bool position_advance(const Shape *shape, int64_t position[MAX_RANK]);
size_t position_offset(const Shape *shape, const int64_t position[MAX_RANK]);

// For each position of `shape` in turn: start, plus the position times the strides.
size_t *call_strided_offsets(Call *call, const Shape *shape, const int64_t *strides, int64_t start);

Shape call_broadcast_shape(Call *call, const Shape *a, const Shape *b);

// For each element of `to`, the element of `from` that broadcasts to it.
size_t *call_broadcast_offsets(Call *call, const Shape *from, const Shape *to);

// The elements of a tensor in groups, each of which spans a set of axes. Groups, and the members
// of each, come in row-major order.
typedef struct {
    size_t count, size;
    const size_t *starts, *steps;
} Groups;

Groups call_groups(Call *call, const Shape *shape, AxisSet axes);
static inline size_t group_element(const Groups *groups, size_t group, size_t member) {
    return groups->starts[group] + groups->steps[member];
}

// The shape that is left when the axes are reduced, to length 1 or away.
Shape shape_reduced(const Shape *shape, AxisSet axes, bool keep);
