// Operators that read elements at places which a tensor gives.
#include "oracle/operators/tensor/routes.h"

static void gather(Call *call, Routes routes) {
    const Allowed *x = call->inputs[0];
    if (routes.exact && !routes.fault) {
        size_t *offsets = SCRATCH(call, size_t, routes.count);
        for (size_t i = 0; i < routes.count; i++)
            offsets[i] = routes.starts[i] + routes.places[routes.tuples[i]].nominal;
        call_set_output(call, 0, call_gathered(call, x, &routes.shape, offsets));
        return;
    }
    Allowed *y = call_output(call, 0, x->type, &routes.shape);
    for (size_t i = 0; i < y->count; i++) {
        const Places *places = &routes.places[routes.tuples[i]];
        size_t start = routes.starts[i];
        Cell cell = x->count ? allowed_get(x, start + places->nominal) : cell_blank(x->type);
        if (routes.fault) {
            cell = cell_opened(routes.fault, cell);
        } else if (places->count > 1) {
            call_spend(call, places->count);
            FOR_EACH (place, *places)
                cell = cell_union(cell, allowed_get(x, start + *place));
        }
        y->cells[i] = cell;
    }
}

static void run_gather(Call *call) {
    const Shape *data = &call->inputs[0]->shape;
    int axis = call_axis(call, node_int(call->node, "axis"), data->rank);
    gather(call, routes_to_slices(call, data, call->inputs[1], axis));
}

static void run_gather_elements(Call *call) {
    const Shape *data = &call->inputs[0]->shape;
    int axis = call_axis_attribute(call, data->rank);
    gather(call, routes_to_elements(call, data, call->inputs[1], axis));
}

static void run_gather_nd(Call *call) {
    const Allowed *indices = call->inputs[1];
    REQUIRE(call, indices->shape.rank && indices->shape.dims[indices->shape.rank - 1],
            "a tuple has no indices");
    gather(call, routes_by_tuples(call, &call->inputs[0]->shape, indices,
                                  node_int(call->node, "batch_dims")));
}

// The element that lands at `offset`, at step `time` of a sequence, if `length` steps are reversed.
static Cell reversed(const Allowed *x, size_t offset, int64_t time, int64_t stride,
                     int64_t length) {
    int64_t source = time < length ? length - 1 - time : time;
    return allowed_get(x, offset + (size_t)((source - time) * stride));
}

static void run_reverse_sequence(Call *call) {
    const Allowed *x = call->inputs[0], *lengths = call->inputs[1];
    int64_t time_axis = node_int(call->node, "time_axis");
    int64_t batch_axis = node_int(call->node, "batch_axis");
    REQUIRE(call, (time_axis == 0 && batch_axis == 1) || (time_axis == 1 && batch_axis == 0),
            "time and batch are not the first two axes");
    REQUIRE(call, x->shape.rank >= 2, "the input has fewer than two axes");
    REQUIRE(call, shape_equal(&lengths->shape, &SHAPE(x->shape.dims[batch_axis])),
            "there is not one length for each sequence");
    int64_t steps = x->shape.dims[time_axis], strides[MAX_RANK], position[MAX_RANK] = {0};
    shape_strides(&x->shape, strides);
    const Rule *fault = NULL;
    for (size_t i = 0; i < lengths->count && !fault; i++)
        fault = call_index_fault(call, allowed_get(lengths, i), 0, steps);

    Allowed *y = call_output(call, 0, x->type, &x->shape);
    for (size_t i = 0; i < y->count; i++, position_advance(&y->shape, position)) {
        Cell length = allowed_get(lengths, (size_t)position[batch_axis]);
        int64_t time = position[time_axis], stride = strides[time_axis];
        Cell cell = reversed(x, i, time, stride, (int64_t)LESSER(length.nominal, steps));
        if (fault) {
            cell = cell_opened(fault, cell);
        } else if (!cell_is_exact(length)) {
            call_spend(call, length.high - length.low);
            for (int64_t other = (int64_t)length.low; other <= length.high; other++)
                cell = cell_union(cell, reversed(x, i, time, stride, other));
        }
        y->cells[i] = cell;
    }
}

const Operator GATHER_OPERATORS[] = {
    {"Gather", run_gather},
    {"GatherElements", run_gather_elements},
    {"GatherND", run_gather_nd},
    {"ReverseSequence", run_reverse_sequence},
    {0},
};
