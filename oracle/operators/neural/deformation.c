// DeformConv, whose taps are moved by offsets and read the image by linear interpolation.
#include "oracle/operators/neural/filter.h"

static const Rule WILD_OFFSET = {"deform-offset-not-finite", BASIS_SILENT,
                                 "an offset that is infinite or NaN names no location"};
static const Rule PAST_THE_EDGE = {
    "deform-past-the-edge", BASIS_SILENT,
    "a location less than one pixel outside the padded input may be zero, or be interpolated"};

typedef struct {
    const Arithmetic *math;
    Filter filter;
    Windows windows;
    const Cell *x, *w;
    const Allowed *offsets, *bias, *mask;
    size_t offset_groups, taps, place_count;
} Deformation;

// The share of the pixel at a whole coordinate in a sample, which is linear in their distance.
static Cell pixel_share(const Arithmetic *math, Cell coordinate, Number pixel) {
    Number nearest = GREATER(0, GREATER(coordinate.low - pixel, pixel - coordinate.high));
    Number farthest = GREATER(coordinate.high - pixel, pixel - coordinate.low);
    Cell share = cell_range(GREATER(0, 1 - fabsl(coordinate.nominal - pixel)),
                            GREATER(0, 1 - farthest), GREATER(0, 1 - nearest));
    // Both 1 - f and the form a + f * (b - a) err by units of 1, however small the share is.
    bool on_grid = cell_is_exact(coordinate) && coordinate.low == floorl(coordinate.low);
    return on_grid ? share : cell_widen(share, 0, 2 * math->unit);
}

// Interpolates over every pixel that some location in the coordinates' ranges would read.
static Cell interpolate(Call *call, const Deformation *plan, const Cell *plane,
                        const Cell *coordinates) {
    const Shape *image = &plan->windows.image;
    Shape box = *image;
    int64_t corner[MAX_RANK], step[MAX_RANK] = {0};
    for (int axis = 0; axis < image->rank; axis++) {
        Number first = GREATER(floorl(coordinates[axis].low), 0);
        Number last = LESSER(floorl(coordinates[axis].high) + 1, image->dims[axis] - 1);
        if (first > last)
            return cell_exact(0);
        corner[axis] = (int64_t)first;
        box.dims[axis] = (int64_t)(last - first) + 1;
    }
    call_spend(call, (Number)shape_count(&box) * box.rank);
    Sum sum = sum_begin(plan->math);
    do {
        int64_t position[MAX_RANK];
        Cell share = cell_exact(1);
        for (int axis = 0; axis < image->rank; axis++) {
            position[axis] = corner[axis] + step[axis];
            share = cell_multiply(plan->math, share,
                                  pixel_share(plan->math, coordinates[axis], position[axis]));
        }
        Cell pixel = plane[position_offset(image, position)];
        if (cell_is(share, 0))
            sum_add_skippable(&sum, pixel);
        else
            sum_add_product(&sum, pixel, share);
    } while (position_advance(&box, step));
    return sum_end(&sum);
}

static Cell sample(Call *call, const Deformation *plan, const Cell *plane,
                   const Cell *coordinates) {
    const Windows *windows = &plan->windows;
    bool outside = false;
    for (int axis = 0; axis < windows->image.rank; axis++) {
        Cell at = coordinates[axis];
        if (!cell_is_finite(at))
            return cell_open(at.open ? at.rule : &WILD_OFFSET, 0);
        outside |= at.low < -windows->before[axis] ||
                   at.high > windows->image.dims[axis] - 1 + windows->after[axis];
    }
    Cell value = interpolate(call, plan, plane, coordinates);
    return outside && !cell_is(value, 0)
               ? cell_under(&PAST_THE_EDGE, cell_union(value, cell_exact(0)))
               : value;
}

typedef struct {
    Cell value;
    Number largest_factor; // of the sample and its mask, or 0 without a mask
} Masked;

// Fills `column` with the masked sample of each channel and tap, for one window of one item.
static void sample_window(Call *call, const Deformation *plan, size_t item, const int64_t *place,
                          Masked *column) {
    const Windows *windows = &plan->windows;
    size_t channels = plan->filter.channels, rank = (size_t)windows->image.rank;
    size_t place_index = position_offset(&windows->places, place);
    size_t image_size = shape_count(&windows->image);
    int64_t tap[MAX_RANK] = {0};
    for (size_t i = 0; i < channels * plan->taps; i++) {
        size_t channel = i / plan->taps, group = channel / (channels / plan->offset_groups);
        size_t row = (item * plan->offset_groups + group) * plan->taps + i % plan->taps;
        Cell coordinates[MAX_RANK] = {0};
        for (size_t axis = 0; axis < rank; axis++) {
            Number base = window_coordinate(windows, (int)axis, place[axis], tap[axis]);
            coordinates[axis] = cell_add(
                plan->math, cell_constant(plan->math, base),
                allowed_get(plan->offsets, (row * rank + axis) * plan->place_count + place_index));
        }
        Cell value =
            sample(call, plan, plan->x + (item * channels + channel) * image_size, coordinates);
        column[i] = (Masked){value};
        if (plan->mask) {
            Cell mask = allowed_get(plan->mask, row * plan->place_count + place_index);
            column[i] = (Masked){cell_multiply(plan->math, value, mask),
                                 GREATER(cell_magnitude(value), cell_magnitude(mask))};
        }
        position_advance(&windows->kernel, tap);
    }
}

static Cell weigh_column(const Deformation *plan, const Masked *column, size_t map) {
    size_t count = plan->filter.group_channels * plan->taps;
    const Masked *samples = column + filter_first_channel(&plan->filter, map) * plan->taps;
    Sum sum = sum_begin(plan->math);
    for (size_t i = 0; i < count; i++) {
        Cell weight = plan->w[map * count + i];
        // The three factors may be multiplied in any order.
        Number partial = samples[i].largest_factor * cell_magnitude(weight);
        if (isfinite(partial) && partial > plan->math->largest)
            sum_add(&sum, cell_open(&RULE_LITERAL_FORMULA, 0));
        if (cell_is(samples[i].value, 0))
            sum_add_skippable(&sum, weight);
        else
            sum_add_product(&sum, samples[i].value, weight);
    }
    if (plan->bias)
        sum_add(&sum, allowed_get(plan->bias, map));
    return sum_end(&sum);
}

// Whether the tensor has `count` values for each tap of each window in each group of offsets.
static bool covers_taps(const Deformation *plan, const Allowed *tensor, int count) {
    int64_t rows = 0;
    if (!checked_multiply(plan->offset_groups, plan->taps, &rows) ||
        !checked_multiply(rows, count, &rows))
        return false;
    Shape shape = batched_shape((int64_t)plan->filter.batch, rows, &plan->windows.places);
    return shape_equal(&tensor->shape, &shape);
}

static Deformation deformation_of(Call *call) {
    const Allowed *x = call->inputs[0], *w = call->inputs[1], *bias = call_input(call, 3);
    Filter filter = filter_of(call, x, w, bias, false);
    int64_t offset_groups = node_int(call->node, "offset_group");
    REQUIRE(call, offset_groups > 0 && x->shape.dims[1] % offset_groups == 0,
            "offset_group does not divide the channels");
    Deformation plan = {.math = x->math,
                        .filter = filter,
                        .windows = layouts_on_image(call, &filter.image, &filter.kernel).items[0],
                        .x = call_cells(call, x),
                        .w = call_cells(call, w),
                        .offsets = call->inputs[2],
                        .bias = bias,
                        .mask = call_input(call, 4),
                        .offset_groups = (size_t)offset_groups,
                        .taps = shape_count(&filter.kernel)};
    REQUIRE(call, covers_taps(&plan, plan.offsets, filter.image.rank), "the offsets do not fit");
    REQUIRE(call, !plan.mask || covers_taps(&plan, plan.mask, 1), "the mask does not fit");
    plan.place_count = shape_count(&plan.windows.places);
    return plan;
}

static void run_deformed(Call *call) {
    Deformation plan = deformation_of(call);
    const Filter *filter = &plan.filter;
    Shape shape =
        batched_shape((int64_t)filter->batch, (int64_t)filter->maps, &plan.windows.places);
    Allowed *y = call_output(call, 0, plan.math->type, &shape);
    if (!y->count)
        return;
    call_spend(call, (Number)y->count * filter->group_channels * plan.taps);
    Masked *column = SCRATCH(call, Masked, filter->channels * plan.taps);
    int64_t place[MAX_RANK] = {0};
    for (size_t i = 0; i < filter->batch * plan.place_count; i++) {
        size_t item = i / plan.place_count;
        sample_window(call, &plan, item, place, column);
        for (size_t map = 0; map < filter->maps; map++)
            allowed_put(y, (item * filter->maps + map) * plan.place_count + i % plan.place_count,
                        weigh_column(&plan, column, map));
        position_advance(&plan.windows.places, place);
    }
}

const Operator DEFORMATION_OPERATORS[] = {
    {"DeformConv", run_deformed},
    {0},
};
