// Operators that reduce each window of each channel to one element.
#include "oracle/functions.h"
#include "oracle/operators/neural/window.h"
#include "oracle/sum.h"

static const Rule EMPTY_WINDOW = {"empty-window", BASIS_SILENT,
                                  "a window that holds no element has no stated result",
                                  .permits_error = true};
static const Rule OVERHANG = {"average-overhang", BASIS_SILENT,
                              "the part of a window past the padding may count in the divisor"};
static const Rule TIED_MAXIMUM = {"tied-maximum", BASIS_SILENT,
                                  "no rule says which of several equal maxima is indexed"};
static const Rule COLUMN_MAJOR = {
    "column-major-indices", BASIS_SILENT,
    "storage_order may reverse the spatial axes only, or batch and channel too"};

typedef struct {
    const Cell *x;
    Allowed *y;
    const int64_t *taps; // NULL if the output is empty
    size_t tap_count, image_size, place_count;
} Pool;

// The window of one output element. A tap that is not negative is an offset in `plane`.
typedef struct {
    const Cell *plane;
    const int64_t *taps;
    size_t count;
} Window;

static Pool pool_begin(Call *call, const Windows *windows) {
    const Allowed *x = call->inputs[0];
    Shape shape = batched_shape(x->shape.dims[0], x->shape.dims[1], &windows->places);
    Allowed *y = call_output(call, 0, x->type, &shape);
    size_t tap_count = shape_count(&windows->kernel);
    call_spend(call, (Number)y->count * tap_count);
    return (Pool){.x = call_cells(call, x),
                  .y = y,
                  .taps = y->count ? window_taps(call, windows) : NULL,
                  .tap_count = tap_count,
                  .image_size = shape_count(&windows->image),
                  .place_count = shape_count(&windows->places)};
}

static Window window_at(const Pool *pool, size_t index) {
    return (Window){pool->x + index / pool->place_count * pool->image_size,
                    pool->taps + index % pool->place_count * pool->tap_count, pool->tap_count};
}

// How many taps are at least `least`: 0 counts elements, and IN_PADDING counts padding too.
static size_t count_taps(Window window, int64_t least) {
    size_t count = 0;
    for (size_t i = 0; i < window.count; i++)
        count += window.taps[i] >= least;
    return count;
}

static Sum window_sum(const Arithmetic *math, Window window) {
    Sum sum = sum_begin(math);
    for (size_t i = 0; i < window.count; i++)
        if (window.taps[i] >= 0)
            sum_add(&sum, window.plane[window.taps[i]]);
    return sum;
}

static Cell window_average(const Arithmetic *math, Window window, bool counts_padding) {
    size_t divisor = count_taps(window, 0);
    if (!divisor)
        return cell_open(&EMPTY_WINDOW, 0);
    divisor = counts_padding ? count_taps(window, IN_PADDING) : divisor;
    Sum sum = window_sum(math, window);
    Cell average = sum_end_mean(&sum, divisor);
    if (counts_padding && divisor < window.count)
        return cell_under(&OVERHANG, cell_union(average, sum_end_mean(&sum, window.count)));
    return average;
}

static void pool_average(Call *call, const Windows *windows) {
    Pool pool = pool_begin(call, windows);
    bool counts_padding = node_int(call->node, "count_include_pad");
    for (size_t i = 0; i < pool.y->count; i++)
        allowed_put(pool.y, i, window_average(pool.y->math, window_at(&pool, i), counts_padding));
}

static void pool_norm(Call *call, const Windows *windows) {
    int64_t order = node_int(call->node, "p");
    REQUIRE(call, order >= 1, "p is less than 1");
    Pool pool = pool_begin(call, windows);
    const Arithmetic *math = pool.y->math;
    Cell exponent = cell_constant(math, order), root = cell_reciprocal(math, exponent);
    Cell *powers = SCRATCH(call, Cell, call->inputs[0]->count);
    for (size_t i = 0; i < call->inputs[0]->count; i++)
        powers[i] = cell_pow(math, cell_abs(math, pool.x[i]), exponent);
    pool.x = powers;
    for (size_t i = 0; i < pool.y->count; i++) {
        Window window = window_at(&pool, i);
        Sum sum = window_sum(math, window);
        allowed_put(pool.y, i,
                    count_taps(window, 0) ? cell_pow(math, sum_end(&sum), root)
                                          : cell_open(&EMPTY_WINDOW, 0));
    }
}

static Cell window_maximum(const Arithmetic *math, Window window) {
    if (!count_taps(window, 0))
        return cell_open(&EMPTY_WINDOW, math->lowest);
    Cell greatest = cell_exact(-INFINITY);
    for (size_t i = 0; i < window.count; i++)
        if (window.taps[i] >= 0)
            greatest = cell_max(math, greatest, window.plane[window.taps[i]]);
    return greatest;
}

// Adds an index to the set. While it has two members, the indices between them stay out.
static void include_index(Cell *set, Number index, const Rule *rule) {
    if (index == set->low || index == set->high)
        return;
    bool second = set->low == set->high;
    cell_include(set, index);
    set->ends_only = second;
    if (set->low < set->high)
        set->rule = rule;
}

// The index of an element of a plane is start + step * (its rank in the plane).
typedef struct {
    const size_t *ranks;                               // by offset
    size_t plane_start, reversed_start, reversed_step; // no reversed reading if the step is zero
} Numbering;

static Cell window_index(Window window, Cell greatest, const Numbering *numbering) {
    Cell set = cell_range(NAN, INFINITY, -INFINITY);
    for (size_t i = 0; i < window.count; i++) {
        if (window.taps[i] < 0)
            continue;
        Cell candidate = window.plane[window.taps[i]];
        size_t rank = numbering->ranks[window.taps[i]], index = numbering->plane_start + rank;
        if (isnan(set.nominal) &&
            (candidate.nominal == greatest.nominal || isnan(candidate.nominal)))
            set.nominal = index;
        if (candidate.high < greatest.low)
            continue;
        include_index(&set, index, &TIED_MAXIMUM);
        if (numbering->reversed_step)
            include_index(&set, numbering->reversed_start + numbering->reversed_step * rank,
                          &COLUMN_MAJOR);
    }
    return greatest.open ? cell_open(greatest.rule, isnan(set.nominal) ? 0 : set.nominal) : set;
}

static void index_maxima(Call *call, const Windows *windows, const Pool *pool) {
    Allowed *indices = call_output(call, 1, TYPE_INT64, &pool->y->shape);
    if (!pool->taps)
        return;
    bool column_major = node_int(call->node, "storage_order");
    int64_t strides[MAX_RANK];
    shape_strides(&windows->image, strides);
    for (int axis = 0; column_major && axis < windows->image.rank; axis++)
        strides[axis] = (int64_t)shape_span(&windows->image, 0, axis);
    const size_t *ranks = call_strided_offsets(call, &windows->image, strides, 0);
    size_t batch = (size_t)indices->shape.dims[0], channels = (size_t)indices->shape.dims[1];
    for (size_t i = 0; i < indices->count; i++) {
        size_t plane = i / pool->place_count;
        Numbering numbering = {ranks, plane * pool->image_size,
                               plane / channels + plane % channels * batch,
                               column_major ? batch * channels : 0};
        indices->cells[i] = window_index(window_at(pool, i), pool->y->cells[i], &numbering);
    }
}

static void pool_maximum(Call *call, const Windows *windows) {
    int64_t order = node_int(call->node, "storage_order");
    REQUIRE(call, order == 0 || order == 1, "storage_order is neither 0 nor 1");
    Pool pool = pool_begin(call, windows);
    for (size_t i = 0; i < pool.y->count; i++)
        pool.y->cells[i] = window_maximum(pool.y->math, window_at(&pool, i));
    if (call_wants_output(call, 1))
        index_maxima(call, windows, &pool);
}

enum { MAXIMUM, AVERAGE, NORM };

static void (*const POOLS[])(Call *, const Windows *) = {pool_maximum, pool_average, pool_norm};

static void run_pool(Call *call) {
    Shape image = spatial_shape(call, call->inputs[0]);
    Shape kernel = call_shape_of(call, node_ints(call->node, "kernel_shape"));
    Layouts layouts = layouts_on_image(call, &image, &kernel);
    run_layouts(call, &layouts, POOLS[call->row->variant]);
}

static void run_global_pool(Call *call) {
    Shape image = spatial_shape(call, call->inputs[0]);
    Windows windows = whole_window(&image);
    POOLS[call->row->variant](call, &windows);
}

const Operator POOLING_OPERATORS[] = {
    {"MaxPool", run_pool, .variant = MAXIMUM},
    {"AveragePool", run_pool, .variant = AVERAGE},
    {"LpPool", run_pool, .variant = NORM},
    {"GlobalMaxPool", run_global_pool, .variant = MAXIMUM},
    {"GlobalAveragePool", run_global_pool, .variant = AVERAGE},
    {"GlobalLpPool", run_global_pool, .variant = NORM},
    {0},
};
