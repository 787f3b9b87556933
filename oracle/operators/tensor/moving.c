#include "oracle/operators/tensor/moving.h"

#include <string.h>

static const Rule EARLY_NEGATIVE = {
    "negative-before-opset-11", BASIS_CUSTOM,
    "before opset 11, a negative axis or index counts from the back only by custom",
    .permits_error = true};
static const Rule LIST_AS_SCALAR = {"list-as-scalar", BASIS_CUSTOM,
                                    "a tensor of one element stands for a scalar only by custom",
                                    .permits_error = true};
static const Rule TENSOR_AS_LIST = {"tensor-as-list", BASIS_CUSTOM,
                                    "a tensor whose rank is not 1 stands for a list only by custom",
                                    .permits_error = true};
static const Rule NO_ZERO = {"type-has-no-zero", BASIS_SILENT,
                             "float8e8m0 has no zero to fill with", .permits_error = true};

void call_note_negative(Call *call, int64_t value) {
    if (value < 0 && call->version < NEGATIVES_VERSION)
        call_excuse(call, &EARLY_NEGATIVE);
}

void call_note_negatives(Call *call, Integers values) {
    FOR_EACH (value, values)
        call_note_negative(call, *value);
}

int call_axis_attribute(Call *call, int rank) {
    int64_t axis = node_int(call->node, "axis");
    call_note_negative(call, axis);
    return call_axis(call, axis, rank);
}

bool call_list_named(Call *call, const char *name, Integers *list) {
    const Allowed *input = call_named_input(call, name);
    if (input && input->shape.rank != 1)
        call_excuse(call, &TENSOR_AS_LIST);
    return call_integers_named(call, name, list);
}

const int *call_listed_axes(Call *call, int rank, size_t count) {
    Integers listed;
    bool given = call_list_named(call, "axes", &listed);
    REQUIRE(call, given ? listed.count == count : count <= (size_t)rank,
            "there are values for %zu axes, not %zu", count, given ? listed.count : (size_t)rank);
    call_note_negatives(call, listed);
    call_axis_set(call, listed, rank);
    int *axes = SCRATCH(call, int, count);
    for (size_t i = 0; i < count; i++)
        axes[i] = given ? call_axis(call, listed.items[i], rank) : (int)i;
    return axes;
}

Integers call_list(Call *call, const Allowed *tensor) {
    REQUIRE(call, tensor->shape.rank == 1, "an input has rank %d where a list is needed",
            tensor->shape.rank);
    return call_integers(call, tensor);
}

Cell call_single(Call *call, const Allowed *tensor) {
    REQUIRE(call, tensor->count == 1, "an input has %zu elements where one is needed",
            tensor->count);
    if (tensor->shape.rank)
        call_excuse(call, &LIST_AS_SCALAR);
    return allowed_get(tensor, 0);
}

Cell cell_blank(ElementType type) {
    static const Bytes EMPTY = {(const uint8_t *)"", 0};
    if (type == TYPE_FLOAT8E8M0)
        return cell_open(&NO_ZERO, 1);
    return type == TYPE_STRING ? cell_text(&EMPTY) : cell_exact(0);
}

Cell cell_opened(const Rule *rule, Cell cell) {
    if (!cell.is_text)
        return cell_open(rule, cell.nominal);
    cell.open = true;
    cell.rule = rule;
    return cell;
}

Cell cell_either(const Rule *rule, Cell a, Cell b) {
    Cell both = cell_union(a, b);
    if (!a.open && !b.open && !cell_is_exact(both))
        both.rule = rule;
    return both;
}

Allowed *call_taken(Call *call, const Allowed *x, int axis, const size_t *positions, size_t count) {
    Shape shape = x->shape;
    shape.dims[axis] = (int64_t)count;
    size_t total = call_count(call, &shape), *offsets = SCRATCH(call, size_t, total);
    size_t inner = shape_span(&shape, axis + 1, shape.rank), length = (size_t)x->shape.dims[axis];
    for (size_t i = 0; i < total; i++) {
        size_t slice = i / inner;
        offsets[i] = (slice / count * length + positions[slice % count]) * inner + i % inner;
    }
    return call_gathered(call, x, &shape, offsets);
}

Shape call_joined_shape(Call *call, int *joined_axis) {
    Shape shape = call->inputs[0]->shape;
    int axis = *joined_axis = call_axis_attribute(call, shape.rank);
    int64_t length = 0;
    for (size_t i = 0; i < call->input_count; i++) {
        const Shape *part = &call->inputs[i]->shape;
        shape.dims[axis] = part->dims[axis];
        REQUIRE(call, shape_equal(&shape, part), "the inputs differ in shape off the axis");
        REQUIRE(call, checked_add(length, part->dims[axis], &length), "the result is too long");
    }
    shape.dims[axis] = length;
    return shape;
}

// Copies a matrix in tiles, so that a transposed one stays in the cache.
static inline void copy_matrix(char *to, const char *from, const int64_t *dims,
                               const int64_t *strides, size_t size) {
    enum { TILE = 32 };
    for (int64_t row = 0; strides[1] == 1 && row < dims[0]; row++)
        memcpy(to + row * dims[1] * size, from + row * strides[0] * (int64_t)size, dims[1] * size);
    for (int64_t top = 0; strides[1] != 1 && top < dims[0]; top += TILE)
        for (int64_t left = 0; left < dims[1]; left += TILE)
            for (int64_t row = top; row < LESSER(top + TILE, dims[0]); row++)
                for (int64_t column = left; column < LESSER(left + TILE, dims[1]); column++)
                    memcpy(to + (row * dims[1] + column) * size,
                           from + (row * strides[0] + column * strides[1]) * (int64_t)size, size);
}

Allowed *call_strided(Call *call, const Allowed *x, const Shape *view, const int64_t *strides,
                      int64_t start, const Shape *shape) {
    if (x->cells || view->rank < 2 || !call_count(call, view))
        return call_gathered(call, x, shape, call_strided_offsets(call, view, strides, start));
    Allowed *y = call_concrete(call, x->type, shape, NULL);
    Shape outer = *view;
    outer.rank -= 2;
    const size_t *starts = call_strided_offsets(call, &outer, strides, start);
    size_t size = type_size(x->type), bytes = shape_span(view, outer.rank, view->rank) * size;
    for (size_t i = 0, count = shape_count(&outer); i < count; i++) {
        char *to = (char *)y->concrete->data + i * bytes;
        const char *from = (const char *)x->concrete->data + starts[i] * size;
        // A size that the compiler knows makes each copy one instruction.
        if (size == sizeof(float))
            copy_matrix(to, from, view->dims + outer.rank, strides + outer.rank, sizeof(float));
        else
            copy_matrix(to, from, view->dims + outer.rank, strides + outer.rank, size);
    }
    return y;
}
