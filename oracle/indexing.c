#include "oracle/indexing.h"

#include "model/describe.h"

#include <inttypes.h>

int call_axis(Call *call, int64_t axis, int rank) {
    REQUIRE(call, axis >= -rank && axis < rank, "axis %" PRId64 " is outside rank %d", axis, rank);
    return (int)(axis < 0 ? axis + rank : axis);
}

AxisSet call_axis_set(Call *call, Integers axes, int rank) {
    AxisSet set = 0;
    FOR_EACH (listed, axes) {
        int axis = call_axis(call, *listed, rank);
        if (axis_set_has(set, axis))
            call_doubt(call, &RULE_AXIS_TWICE);
        set |= (AxisSet)1 << axis;
    }
    return set;
}

void call_append_dim(Call *call, Shape *shape, int64_t dim) {
    if (shape->rank == MAX_RANK)
        call_beyond(call, "a rank is over the limit of %d", MAX_RANK);
    shape->dims[shape->rank++] = dim;
}

Shape call_shape_of(Call *call, Integers dims) {
    Shape shape = {0};
    FOR_EACH (dim, dims)
        call_append_dim(call, &shape, *dim);
    return shape;
}

void shape_strides(const Shape *shape, int64_t strides[MAX_RANK]) {
    int64_t stride = 1;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        strides[axis] = stride;
        stride *= shape->dims[axis];
    }
}

bool position_advance(const Shape *shape, int64_t position[MAX_RANK]) {
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        if (++position[axis] < shape->dims[axis])
            return true;
        position[axis] = 0;
    }
    return false;
}

size_t position_offset(const Shape *shape, const int64_t position[MAX_RANK]) {
    size_t offset = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        offset = offset * (size_t)shape->dims[axis] + (size_t)position[axis];
    return offset;
}

size_t *call_strided_offsets(Call *call, const Shape *shape, const int64_t *strides,
                             int64_t start) {
    size_t count = call_count(call, shape), filled = 1;
    size_t *offsets = SCRATCH(call, size_t, count);
    if (!count)
        return offsets;
    offsets[0] = (size_t)start;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        size_t block = filled;
        for (; filled < block * (size_t)shape->dims[axis]; filled++)
            offsets[filled] = offsets[filled - block] + (size_t)strides[axis];
    }
    return offsets;
}

static _Noreturn void refuse_broadcast(Call *call, const Shape *a, const Shape *b) {
    call_invalid(call, "shapes %s and %s do not broadcast", describe_shape(call->arena, a),
                 describe_shape(call->arena, b));
}

Shape call_broadcast_shape(Call *call, const Shape *a, const Shape *b) {
    Shape both = a->rank >= b->rank ? *a : *b;
    const Shape *shorter = a->rank >= b->rank ? b : a;
    for (int axis = 0; axis < shorter->rank; axis++) {
        int64_t *dim = &both.dims[both.rank - shorter->rank + axis];
        if (*dim == 1)
            *dim = shorter->dims[axis];
        else if (shorter->dims[axis] != 1 && shorter->dims[axis] != *dim)
            refuse_broadcast(call, a, b);
    }
    return both;
}

size_t *call_broadcast_offsets(Call *call, const Shape *from, const Shape *to) {
    int64_t strides[MAX_RANK] = {0};
    int added = to->rank - from->rank;
    if (added < 0)
        refuse_broadcast(call, from, to);
    shape_strides(from, strides + added);
    for (int axis = 0; axis < from->rank; axis++) {
        if (from->dims[axis] == 1)
            strides[added + axis] = 0;
        else if (from->dims[axis] != to->dims[added + axis])
            refuse_broadcast(call, from, to);
    }
    return call_strided_offsets(call, to, strides, 0);
}

Shape shape_reduced(const Shape *shape, AxisSet axes, bool keep) {
    Shape reduced = {0};
    for (int axis = 0; axis < shape->rank; axis++)
        if (keep || !axis_set_has(axes, axis))
            reduced.dims[reduced.rank++] = axis_set_has(axes, axis) ? 1 : shape->dims[axis];
    return reduced;
}

Groups call_groups(Call *call, const Shape *shape, AxisSet axes) {
    int64_t strides[MAX_RANK];
    shape_strides(shape, strides);
    Shape across = shape_reduced(shape, axes, true), within = shape_reduced(shape, ~axes, true);
    call_spend(call, shape_count(shape));
    return (Groups){shape_count(&across), shape_count(&within),
                    call_strided_offsets(call, &across, strides, 0),
                    call_strided_offsets(call, &within, strides, 0)};
}
