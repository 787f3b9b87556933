// Operators that put the elements of windows back on an image.
#include "oracle/operators/neural/window.h"
#include "oracle/sum.h"

static const Rule REPEATED_INDEX = {"unpool-repeated-index", BASIS_SILENT,
                                    "of the values that share an index, any may be kept"};
static const Rule UNPOOLED_SHAPE = {
    "unpool-output-shape", BASIS_SILENT,
    "the indices may count in output_shape, or in the inferred shape, which is then padded",
    .permits_error = true};
static const Rule TEXT_SUM = {"sum-of-strings", BASIS_SILENT, "strings have no stated sum",
                              .permits_error = true};

// The rule under which some index is open or may be outside [0, count), or NULL.
static const Rule *stray_index(const Allowed *indices, size_t count) {
    for (size_t i = 0; i < indices->count; i++) {
        Cell index = allowed_get(indices, i);
        if (index.open || index.low < 0 || index.high >= count)
            return index.open ? index.rule : &RULE_INDEX_RANGE;
    }
    return NULL;
}

// Adds each value to the set of every cell that its index may name, if that index is exact or not
// as asked. An exact index leaves no room for the zero that the cell started as.
static void scatter_values(Call *call, Allowed *y, bool exact) {
    bool *filled = SCRATCH(call, bool, y->count);
    for (size_t i = 0; i < call->inputs[0]->count; i++) {
        Cell value = allowed_get(call->inputs[0], i), index = allowed_get(call->inputs[1], i);
        if (cell_is_exact(index) != exact)
            continue;
        call_spend(call, index.high - index.low);
        size_t first = (size_t)index.low, last = (size_t)index.high;
        for (size_t at = first; at <= last; at += index.ends_only && !exact ? last - first : 1) {
            Cell *cell = &y->cells[at];
            if (exact)
                *cell = filled[at] ? cell_under(&REPEATED_INDEX, cell_union(value, *cell)) : value;
            else
                *cell = at == index.nominal ? cell_union(value, *cell) : cell_union(*cell, value);
            filled[at] = true;
        }
    }
}

static Allowed *unpool(Call *call, const Shape *shape) {
    const Allowed *x = call->inputs[0], *indices = call->inputs[1];
    Allowed *y = call_tensor(call, x->type, shape);
    const Rule *stray = stray_index(indices, y->count);
    if (!stray) {
        scatter_values(call, y, true);
        scatter_values(call, y, false);
        return y;
    }
    call_excuse(call, stray);
    for (size_t i = 0; i < y->count; i++)
        y->cells[i] = cell_open(stray, 0);
    for (size_t i = 0; i < x->count; i++) {
        Number at = allowed_get(indices, i).nominal;
        if (at >= 0 && at < y->count)
            y->cells[(size_t)at].nominal = allowed_get(x, i).nominal;
    }
    return y;
}

// Adds the reading that unpools to the inferred shape, and then pads at the end of each axis.
static void allow_padded_reading(Call *call, Allowed *y, const Shape *inferred) {
    bool fits = true;
    for (int axis = 0; axis < inferred->rank; axis++)
        fits &= inferred->dims[axis] <= y->shape.dims[axis];
    if (!fits || stray_index(call->inputs[1], shape_count(inferred))) {
        call_excuse(call, &UNPOOLED_SHAPE);
        return;
    }
    const Allowed *small = unpool(call, inferred);
    int64_t strides[MAX_RANK];
    shape_strides(&y->shape, strides);
    const size_t *offsets = call_strided_offsets(call, inferred, strides, 0);
    for (size_t i = 0, next = 0; i < y->count; i++) {
        bool inside = next < small->count && offsets[next] == i;
        Cell padded = inside ? small->cells[next++] : cell_exact(0);
        y->cells[i] = cell_under(&UNPOOLED_SHAPE, cell_union(padded, y->cells[i]));
    }
}

static void run_max_unpool(Call *call) {
    const Allowed *x = call->inputs[0], *wanted = call_input(call, 2);
    REQUIRE(call, shape_equal(&x->shape, &call->inputs[1]->shape),
            "the indices are not of the input's shape");
    Shape places = spatial_shape(call, x);
    Shape kernel = call_shape_of(call, node_ints(call->node, "kernel_shape"));
    Windows windows = layouts_from_places(call, &places, &kernel).items[0];
    for (int axis = 0; wanted && axis < places.rank; axis++)
        windows.image.dims[axis] += windows.before[axis] + windows.after[axis];
    Shape inferred = batched_shape(x->shape.dims[0], x->shape.dims[1], &windows.image);
    Shape shape = wanted ? call_shape_of(call, call_integers(call, wanted)) : inferred;
    REQUIRE(call,
            (!wanted || wanted->shape.rank == 1) && shape.rank == inferred.rank &&
                shape.dims[0] == inferred.dims[0] && shape.dims[1] == inferred.dims[1],
            "output_shape does not fit the input");
    Allowed *y = unpool(call, &shape);
    if (!shape_equal(&shape, &inferred))
        allow_padded_reading(call, y, &inferred);
    call_set_output(call, 0, y);
}

// The sum of one channel's blocks at one element of the image. `empty` is the sum of none.
static Cell overlay(const Arithmetic *math, const Cell *blocks, const int64_t *covers, size_t taps,
                    size_t block_count, Cell empty) {
    Sum sum = sum_begin(math);
    Cell last = empty;
    size_t count = 0;
    for (size_t tap = 0; tap < taps; tap++) {
        if (covers[tap] < 0)
            continue;
        last = blocks[tap * block_count + (size_t)covers[tap]];
        count++;
        if (!last.is_text)
            sum_add(&sum, last);
    }
    // Even one block may be added to a zero, which turns -0 into 0.
    last.signed_zero = false;
    if (count <= 1)
        return last;
    if (!last.is_text)
        return sum_end(&sum);
    last.open = true;
    last.rule = &TEXT_SUM;
    return last;
}

static void run_columns_to_image(Call *call) {
    const Allowed *x = call->inputs[0];
    REQUIRE(call, call->inputs[1]->shape.rank == 1 && call->inputs[2]->shape.rank == 1,
            "a shape is not a list");
    Shape image = call_shape_of(call, call_integers(call, call->inputs[1]));
    Shape kernel = call_shape_of(call, call_integers(call, call->inputs[2]));
    REQUIRE(call, image.rank >= 2, "the image has fewer than two axes");
    Windows windows = layouts_on_image(call, &image, &kernel).items[0];
    size_t taps = shape_count(&kernel), blocks = 0;
    REQUIRE(call,
            x->shape.rank == 3 && (size_t)x->shape.dims[1] % taps == 0 &&
                shape_checked_count(&windows.places, &blocks) && (size_t)x->shape.dims[2] == blocks,
            "the input is not the blocks of such an image");
    Shape shape =
        batched_shape(x->shape.dims[0], (int64_t)((size_t)x->shape.dims[1] / taps), &image);
    Allowed *y = call_output(call, 0, x->type, &shape);
    if (!y->count)
        return;
    call_spend(call, (Number)y->count * taps);
    const int64_t *covers = window_covers(call, &windows);
    const Cell *cells = call_cells(call, x);
    size_t image_size = shape_count(&image);
    for (size_t i = 0; i < y->count; i++)
        allowed_put(y, i,
                    overlay(x->math, cells + i / image_size * taps * blocks,
                            covers + i % image_size * taps, taps, blocks, y->cells[i]));
}

const Operator UNPOOLING_OPERATORS[] = {
    {"MaxUnpool", run_max_unpool},
    {"Col2Im", run_columns_to_image},
    {0},
};
