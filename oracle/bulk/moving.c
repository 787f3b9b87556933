// Joining and padding large tensors. The other operators that only move elements need no cells.
#include "oracle/operators/tensor/moving.h"
#include "oracle/bulk/bulk.h"

#include <string.h>

static bool run_concat(Call *call, const BulkOperator *row) {
    int axis = 0;
    Shape shape = call_joined_shape(call, &axis);
    Allowed *y = call_concrete(call, call->inputs[0]->type, &shape, NULL);
    size_t size = type_size(y->type), rows = y->count ? shape_span(&shape, 0, axis) : 0;
    char *next = y->concrete->data;
    for (size_t i = 0; i < rows; i++) {
        for (size_t k = 0; k < call->input_count; k++) {
            size_t bytes = call->inputs[k]->count / rows * size;
            if (bytes)
                next =
                    mempcpy(next, (const char *)call->inputs[k]->concrete->data + i * bytes, bytes);
        }
    }
    call_set_output(call, 0, y);
    return true;
}

static bool run_pad(Call *call, const BulkOperator *row) {
    const Allowed *x = call->inputs[0], *fill = call_input(call, 2);
    if (call->version < 11 || call_input(call, 3) ||
        !type_set_has(BULK_TYPES | TYPES(INT64), x->type) ||
        !string_equal(node_string(call->node, "mode"), "constant") || (fill && fill->count != 1))
        return false;
    Integers pads = call_list(call, call->inputs[1]);
    Shape shape = x->shape, rows = x->shape;
    int last = shape.rank - 1;
    if (last < 0 || pads.count != 2 * (size_t)shape.rank)
        return false;
    for (size_t i = 0; i < pads.count; i++) {
        if (pads.items[i] < 0 || pads.items[i] > INT32_MAX)
            return false;
        shape.dims[i % (size_t)shape.rank] += pads.items[i];
    }
    Allowed *y = call_concrete(call, x->type, &shape, NULL);
    size_t size = type_size(x->type), bytes = (size_t)rows.dims[last] * size;
    char *data = y->concrete->data;
    for (size_t i = 0; fill && i < y->count; i++)
        memcpy(data + i * size, fill->concrete->data, size);
    rows.dims[last] = 1;
    int64_t position[MAX_RANK] = {0};
    size_t corner = position_offset(&shape, pads.items), done = 0;
    do {
        memcpy(data + (corner + position_offset(&shape, position)) * size,
               (const char *)x->concrete->data + done++ * bytes, bytes);
    } while (position_advance(&rows, position));
    call_set_output(call, 0, y);
    return true;
}

const BulkOperator MOVING_BULK[] = {
    {"Concat", run_concat},
    {"Pad", run_pad},
    {0},
};
