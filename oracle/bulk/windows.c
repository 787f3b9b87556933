// Convolutions and pools of large images.
#include "oracle/bulk/panels.h"
#include "oracle/operators/neural/filter.h"

#include <string.h>

// For each tap, and then each window: an offset in the image, or the image's size for padding.
static const uint32_t *taps_by_place(Call *call, const Windows *windows) {
    size_t places = shape_count(&windows->places), taps = shape_count(&windows->kernel);
    size_t size = shape_count(&windows->image);
    int last = windows->image.rank - 1;
    Shape rows = windows->places;
    rows.dims[last] = 1;
    uint32_t *table = SCRATCH(call, uint32_t, taps * places), *next = table;
    int64_t tap[MAX_RANK] = {0}, place[MAX_RANK] = {0};
    do {
        do {
            int64_t start = 0, length = windows->image.dims[last];
            bool inside = true;
            for (int axis = 0; axis < last; axis++) {
                int64_t at = window_coordinate(windows, axis, place[axis], tap[axis]);
                inside &= at >= 0 && at < windows->image.dims[axis];
                start = inside ? start * windows->image.dims[axis] + at : 0;
            }
            for (int64_t i = 0; i < windows->places.dims[last]; i++) {
                int64_t at = window_coordinate(windows, last, i, tap[last]);
                *next++ =
                    (uint32_t)(inside && at >= 0 && at < length ? (size_t)(start * length + at)
                                                                : size);
            }
        } while (position_advance(&rows, place));
    } while (position_advance(&windows->kernel, tap));
    return table;
}

typedef struct {
    Filter filter;
    Sink sink;
    const Allowed *bias;
    const uint32_t *table;
    size_t taps, places, size; // `size` is that of the image, on which the windows lie
    size_t width;              // the places in one panel
    Panel weights, inputs;
    double *planes, *errors, *results, *addends, *radii;
} Convolution;

static double bias_of(const Convolution *plan, size_t map) {
    return plan->bias ? (double)tensor_get(plan->bias->concrete, map) : 0;
}

static void convolve_group(Call *call, Convolution *plan, size_t item, size_t group) {
    const Filter *filter = &plan->filter;
    size_t channels = filter->group_channels, first_map = group * filter->group_maps;
    Panel *inputs = &plan->inputs;
    for (size_t k = 0; k < channels; k++)
        numbers_load(call->inputs[0]->concrete,
                     (item * filter->channels + group * channels + k) * plan->size, plan->size,
                     plan->planes + k * (plan->size + 1));
    panel_load(&plan->weights, call->inputs[1]->concrete, first_map * inputs->depth, inputs->depth);
    panel_measure(&plan->weights);
    for (size_t first = 0; first < plan->places; first += plan->width) {
        size_t count = inputs->lines = LESSER(plan->places - first, plan->width);
        for (size_t k = 0; k < inputs->depth; k++) {
            const double *plane = plan->planes + k / plan->taps * (plan->size + 1);
            const uint32_t *offsets = plan->table + k % plan->taps * plan->places + first;
            double *line = inputs->numbers + k * count;
            for (size_t j = 0; j < count; j++)
                line[j] = plane[offsets[j]];
        }
        panel_measure(inputs);
        panels_multiply(&plan->weights, inputs, plan->results);
        for (size_t i = 0; i < filter->group_maps; i++) {
            double bias = bias_of(plan, first_map + i), *row = plan->results + i * count;
            for (size_t j = 0; j < count; j++)
                plan->addends[j] = bias;
            finish_row(plan->sink.tensor->type, plan->weights.lengths[i], inputs, 1, plan->addends,
                       row, plan->radii);
            sink_put(&plan->sink, (item * filter->maps + first_map + i) * plan->places + first,
                     count, row, plan->radii);
        }
    }
}

// Each input place adds its products with all taps to the planes of the result.
static void scatter_group(Call *call, Convolution *plan, size_t item, size_t group) {
    const Filter *filter = &plan->filter;
    size_t channels = filter->group_channels, first_map = group * filter->group_maps;
    size_t lines = plan->weights.lines, stride = plan->size + 1;
    ElementType type = plan->sink.tensor->type;
    Panel *inputs = &plan->inputs;
    for (size_t i = 0; i < filter->group_maps * stride; i++) {
        plan->planes[i] = i % stride ? plan->planes[i - 1] : bias_of(plan, first_map + i / stride);
        plan->errors[i] = sum_error(type, channels * plan->taps) * fabs(plan->planes[i]);
    }
    panel_load(&plan->weights, call->inputs[1]->concrete, group * channels * lines, lines);
    panel_measure(&plan->weights);
    for (size_t first = 0; first < plan->places; first += plan->width) {
        size_t count = inputs->lines = LESSER(plan->places - first, plan->width);
        panel_load(inputs, call->inputs[0]->concrete,
                   (item * filter->channels + group * channels) * plan->places + first,
                   plan->places);
        panel_measure(inputs);
        panels_multiply(&plan->weights, inputs, plan->results);
        call_poll(call);
        for (size_t i = 0; i < lines; i++) {
            const uint32_t *offsets = plan->table + i % plan->taps * plan->places + first;
            double *row = plan->results + i * count,
                   *plane = plan->planes + i / plan->taps * stride;
            double *errors = plan->errors + i / plan->taps * stride;
            finish_row(type, plan->weights.lengths[i], inputs, 1, plan->addends, row, plan->radii);
            for (size_t j = 0; j < count; j++) {
                plane[offsets[j]] += row[j];
                errors[offsets[j]] += plan->radii[j];
            }
        }
    }
    for (size_t i = 0; i < filter->group_maps; i++)
        sink_put(&plan->sink, (item * filter->maps + first_map + i) * plan->size, plan->size,
                 plan->planes + i * stride, plan->errors + i * stride);
}

static bool is_ordinary(const Call *call, const Layouts *layouts) {
    return layouts->count == 1 && !call->doubt && shape_count(&layouts->items->places) &&
           shape_count(&layouts->items->image);
}

enum { DIRECT, TRANSPOSED };

static bool run_convolution(Call *call, const BulkOperator *row) {
    bool transposed = row->variant == TRANSPOSED;
    const Allowed *x = call->inputs[0], *bias = call_input(call, 2);
    Filter filter = filter_of(call, x, call->inputs[1], bias, transposed);
    Layouts layouts =
        (transposed ? layouts_from_places : layouts_on_image)(call, &filter.image, &filter.kernel);
    if (!is_ordinary(call, &layouts))
        return false;
    const Windows *windows = layouts.items;
    Shape shape = batched_shape((int64_t)filter.batch, (int64_t)filter.maps,
                                transposed ? &windows->image : &windows->places);
    Convolution plan = {.filter = filter,
                        .sink = call_sink(call, 0, x->type, &shape),
                        .bias = bias,
                        .table = taps_by_place(call, windows),
                        .taps = shape_count(&filter.kernel),
                        .places = shape_count(&windows->places),
                        .size = shape_count(&windows->image)};
    size_t depth = filter.group_channels * (transposed ? 1 : plan.taps);
    size_t lines = filter.group_maps * (transposed ? plan.taps : 1);
    call_spend(call, (Number)filter.batch * filter.maps * filter.group_channels * plan.taps *
                         plan.places);
    size_t planes = (transposed ? filter.group_maps : filter.group_channels) * (plan.size + 1);
    plan.width = panel_lines(plan.places, GREATER(depth, lines), GREATER(PANEL, lines * depth / 4));
    plan.weights = call_panel(call, lines, depth, !transposed);
    plan.inputs = call_panel(call, plan.width, depth, false);
    plan.planes = SCRATCH(call, double, planes);
    plan.errors = SCRATCH(call, double, transposed ? planes : 0);
    plan.results = SCRATCH(call, double, lines *plan.width);
    plan.addends = SCRATCH(call, double, plan.width);
    plan.radii = SCRATCH(call, double, plan.width);
    for (size_t item = 0; item < filter.batch; item++)
        for (size_t group = 0; group < filter.maps / filter.group_maps; group++)
            (transposed ? scatter_group : convolve_group)(call, &plan, item, group);
    return true;
}

// Padding counts as an element here only if the pool divides by it.
static const double *count_elements(Call *call, const Windows *windows, const uint32_t *table,
                                    bool counts_padding) {
    size_t places = shape_count(&windows->places), taps = shape_count(&windows->kernel);
    size_t size = shape_count(&windows->image);
    double *counts = SCRATCH(call, double, places);
    for (size_t j = 0; j < places; j++) {
        for (size_t k = 0; k < taps; k++)
            counts[j] += table[k * places + j] < size;
        if (counts[j] == 0)
            return NULL;
        counts[j] = counts_padding ? (double)taps : counts[j];
    }
    return counts;
}

enum { MAXIMUM, AVERAGE };

static bool run_pool(Call *call, const BulkOperator *row) {
    const Allowed *x = call->inputs[0];
    bool averages = row->variant == AVERAGE,
         counts_padding = node_int(call->node, "count_include_pad");
    Shape image = spatial_shape(call, x),
          kernel = call_shape_of(call, node_ints(call->node, "kernel_shape"));
    Layouts layouts = layouts_on_image(call, &image, &kernel);
    if (!is_ordinary(call, &layouts) || call->output_count > 1 ||
        (counts_padding && node_int(call->node, "ceil_mode")))
        return false;
    const uint32_t *table = taps_by_place(call, layouts.items);
    const double *counts = count_elements(call, layouts.items, table, counts_padding);
    if (!counts)
        return false;
    Shape shape = batched_shape(x->shape.dims[0], x->shape.dims[1], &layouts.items->places);
    Sink sink = call_sink(call, 0, x->type, &shape);
    size_t size = shape_count(&image), taps = shape_count(&kernel),
           places = shape_count(&layouts.items->places);
    double *plane = SCRATCH(call, double, size + 1), *y = SCRATCH(call, double, places);
    double *radii = SCRATCH(call, double, places), error = sum_error(x->type, taps + 2);
    plane[size] = averages ? 0 : -INFINITY;
    for (size_t i = 0; i < x->count / size; i++) {
        numbers_load(x->concrete, i * size, size, plane);
        for (size_t j = 0; j < places; j++) {
            double result = plane[size], magnitude = 0;
            for (size_t k = 0; k < taps; k++) {
                double element = plane[table[k * places + j]];
                magnitude += fabs(element);
                result = averages ? result + element : GREATER(result, element);
            }
            y[j] = isnan(magnitude) ? NAN : averages ? result / counts[j] : result;
            radii[j] = averages ? error * magnitude / counts[j] : 0;
        }
        sink_put(&sink, i * places, places, y, radii);
    }
    return true;
}

const BulkOperator WINDOW_BULK[] = {
    {"Conv", run_convolution, .variant = DIRECT},
    {"ConvTranspose", run_convolution, .variant = TRANSPOSED},
    {"MaxPool", run_pool, .variant = MAXIMUM},
    {"AveragePool", run_pool, .variant = AVERAGE},
    {0},
};
