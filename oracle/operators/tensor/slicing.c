// Operators that cut tensors into blocks, join blocks, or repeat them.
#include "oracle/operators/tensor/moving.h"

static const Rule SPLIT_EMPTY_PART = {
    "split-empty-last-part", BASIS_SILENT,
    "only a smaller last part is described, not a split that leaves nothing for it",
    .permits_error = true};
static const Rule SLICE_BACKWARD = {
    "slice-backward-clamp", BASIS_SILENT,
    "before opset 13, a backward slice from or to a point beyond the axis has two readings"};

static void run_concat(Call *call) {
    int axis = 0;
    Shape shape = call_joined_shape(call, &axis);
    Allowed *y = call_output(call, 0, call->inputs[0]->type, &shape);
    size_t row = shape_span(&shape, axis, shape.rank), start = 0;
    for (size_t i = 0; i < call->input_count; i++) {
        const Allowed *part = call->inputs[i];
        size_t block = shape_span(&part->shape, axis, shape.rank);
        for (size_t j = 0; j < part->count; j++)
            y->cells[j / block * row + start + j % block] = allowed_get(part, j);
        start += block;
    }
}

static Integers equal_parts(Call *call, int64_t length) {
    int64_t count = (int64_t)call->output_count, *parts = SCRATCH(call, int64_t, (size_t)count);
    if (call->version >= 18)
        REQUIRE(call, node_int(call->node, "num_outputs") == count,
                "it needs either split, or num_outputs equal to the number of outputs");
    else
        REQUIRE(call, length % count == 0, "the axis does not split evenly");
    int64_t size = length / count + (length % count != 0), left = length;
    for (int64_t i = 0; i < count; i++) {
        parts[i] = LESSER(size, left);
        left -= parts[i];
    }
    if (length && !parts[count - 1])
        call_doubt(call, &SPLIT_EMPTY_PART);
    else if (!length && call->version >= 18)
        call_excuse(call, &SPLIT_EMPTY_PART);
    return (Integers){parts, call->output_count};
}

static void run_split(Call *call) {
    const Allowed *x = call->inputs[0];
    Shape shape = x->shape;
    int axis = call_axis_attribute(call, shape.rank);
    int64_t length = shape.dims[axis], start = 0, strides[MAX_RANK];
    shape_strides(&shape, strides);
    Integers parts;
    if (call_list_named(call, "split", &parts))
        REQUIRE(call, !node_attribute(call->node, "num_outputs"),
                "it has both split and num_outputs");
    else
        parts = equal_parts(call, length);
    REQUIRE(call, parts.count == call->output_count, "there is not one length for each output");
    for (size_t i = 0; i < parts.count; i++) {
        REQUIRE(call, parts.items[i] >= 0 && parts.items[i] <= length - start,
                "a part is negative, or ends beyond the axis");
        shape.dims[axis] = parts.items[i];
        call_set_output(call, i,
                        call_strided(call, x, &shape, strides, start * strides[axis], &shape));
        start += parts.items[i];
    }
    REQUIRE(call, start == length, "the parts do not cover the axis");
}

typedef struct {
    int64_t first, step, count;
} Run;

static int64_t clamped_bound(int64_t bound, int64_t length, int64_t least, int64_t most) {
    int64_t from_front = bound < 0 ? bound + length : bound;
    return LESSER(GREATER(from_front, least), most);
}

static Run slice_axis(Call *call, int64_t length, int64_t start, int64_t end, int64_t step) {
    REQUIRE(call, step, "a step is 0");
    bool forward = step > 0;
    int64_t most = forward ? length : length - 1;
    int64_t first = clamped_bound(start, length, 0, most);
    int64_t stop = clamped_bound(end, length, forward ? 0 : -1, most);
    if (!forward && length && call->version < 13) {
        // The older text cites numpy, where such a start selects nothing, and at first it
        // recommended INT_MAX for reaching the end whichever the direction.
        bool starts_before = start < -length && stop < 0;
        bool ends_at_maximum = call->version == 10 && (end == INT32_MAX || end == INT64_MAX);
        if (starts_before || ends_at_maximum)
            call_doubt(call, &SLICE_BACKWARD);
    }
    if (forward ? stop <= first : stop >= first)
        return (Run){0};
    int64_t count = 1 + (stop - first + (forward ? -1 : 1)) / step;
    return (Run){first, count > 1 ? step : 0, count};
}

static void run_slice(Call *call) {
    const Allowed *x = call->inputs[0];
    for (size_t i = 1; i < call->input_count; i++)
        REQUIRE(call, !call->inputs[i] || call->inputs[i]->shape.rank == 1,
                "input %zu is not a list", i);
    Integers starts, ends, steps;
    call_integers_named(call, "starts", &starts);
    call_integers_named(call, "ends", &ends);
    bool stepped = call_integers_named(call, "steps", &steps);
    REQUIRE(call, ends.count == starts.count && (!stepped || steps.count == starts.count),
            "starts, ends and steps differ in length");
    const int *axes = call_listed_axes(call, x->shape.rank, starts.count);
    Run runs[MAX_RANK];
    for (int axis = 0; axis < x->shape.rank; axis++)
        runs[axis] = (Run){0, 1, x->shape.dims[axis]};
    for (size_t i = 0; i < starts.count; i++)
        runs[axes[i]] = slice_axis(call, x->shape.dims[axes[i]], starts.items[i], ends.items[i],
                                   stepped ? steps.items[i] : 1);

    Shape shape = x->shape;
    int64_t start = 0, strides[MAX_RANK];
    shape_strides(&shape, strides);
    for (int axis = 0; axis < shape.rank; axis++) {
        shape.dims[axis] = runs[axis].count;
        start += runs[axis].first * strides[axis];
        strides[axis] *= runs[axis].step;
    }
    call_set_output(call, 0, call_strided(call, x, &shape, strides, start, &shape));
}

static void run_expand(Call *call) {
    const Allowed *x = call->inputs[0];
    Shape wanted = call_shape_of(call, call_list(call, call->inputs[1]));
    Shape shape = call_broadcast_shape(call, &x->shape, &wanted);
    call_set_output(
        call, 0, call_gathered(call, x, &shape, call_broadcast_offsets(call, &x->shape, &shape)));
}

static void run_tile(Call *call) {
    const Allowed *x = call->inputs[0];
    Integers repeats = call_list(call, call->inputs[1]);
    Shape shape = x->shape;
    REQUIRE(call, repeats.count == (size_t)shape.rank, "there is not one count for each axis");
    for (int axis = 0; axis < shape.rank; axis++)
        REQUIRE(call,
                repeats.items[axis] >= 0 &&
                    checked_multiply(shape.dims[axis], repeats.items[axis], &shape.dims[axis]),
                "a count is negative or too large");
    size_t count = call_count(call, &shape), *offsets = SCRATCH(call, size_t, count);
    int64_t position[MAX_RANK] = {0}, source[MAX_RANK];
    for (size_t i = 0; i < count; i++, position_advance(&shape, position)) {
        for (int axis = 0; axis < shape.rank; axis++)
            source[axis] = position[axis] % x->shape.dims[axis];
        offsets[i] = position_offset(&x->shape, source);
    }
    call_set_output(call, 0, call_gathered(call, x, &shape, offsets));
}

const Operator SLICING_OPERATORS[] = {
    {"Concat", run_concat}, {"Split", run_split}, {"Slice", run_slice},
    {"Expand", run_expand}, {"Tile", run_tile},   {0},
};
