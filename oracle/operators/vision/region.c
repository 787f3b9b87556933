// Pooling over regions of interest. The text gives few formulas, so the bins are those of the
// papers behind it: Mask R-CNN for RoiAlign, and Fast R-CNN for MaxRoiPool.
#include "oracle/choice.h"
#include "oracle/operators/vision/sampling.h"
#include "oracle/sum.h"

static const Rule ODD_REGION = {
    "region-degenerate", BASIS_SILENT,
    "a region that is empty, inverted or not finite has no stated result", .permits_error = true};
static const Rule TINY_REGION = {
    "region-tiny", BASIS_SILENT,
    "a region of less than one element may be widened to one, as in the official evaluator"};
static const Rule REGION_BORDER = {
    "region-border", BASIS_SILENT,
    "a sample outside the image may repeat the edge, or give the first element a weight of 0"};
static const Rule MAX_ORDER = {
    "region-max-order", BASIS_SILENT,
    "the maximum may be over the samples or, as in the official vector, over their weighted terms"};
static const Rule EMPTY_BIN = {"region-empty-bin", BASIS_SILENT, "an empty bin has no maximum"};
static const Rule WHOLE_BINS = {
    "region-bins", BASIS_CUSTOM,
    "corners are rounded to elements and belong to the region, and bins are rounded outward"};

enum { HEIGHT, WIDTH };

// Checks the shapes that both operators share, and makes the output.
static Allowed *pooled_output(Call *call, int64_t columns, int64_t height, int64_t width) {
    const Allowed *x = call->inputs[0], *rois = call->inputs[1];
    REQUIRE(call, x->shape.rank == 4, "the input is not a batch of images");
    REQUIRE(call, rois->shape.rank == 2 && rois->shape.dims[1] == columns,
            "rois does not have %d columns", (int)columns);
    REQUIRE(call, height > 0 && width > 0, "the pooled shape is not positive");
    Allowed *y =
        call_output(call, 0, x->type, &SHAPE(rois->shape.dims[0], x->shape.dims[1], height, width));
    REQUIRE(call, x->count || !y->count, "an empty image has no regions");
    return y;
}

// The first element of the image that `index` names. If that is unsure, `*open` says why.
static size_t image_start(Call *call, Cell index, const Rule **open) {
    const Shape *shape = &call->inputs[0]->shape;
    bool valid = index.nominal >= 0 && index.nominal < shape->dims[0] &&
                 index.nominal == floorl(index.nominal);
    if (!valid || !cell_is_exact(index)) {
        bool may_be_invalid = !valid || index.nan || index.low < 0 || index.high >= shape->dims[0];
        *open = may_be_invalid ? &RULE_INDEX_RANGE : &RULE_ROUNDING;
        // An odd region may later put its own rule in the cells.
        call_note_rule(call, *open);
    }
    return valid ? (size_t)index.nominal * shape_span(shape, 1, 4) : 0;
}

// A region along one axis.
typedef struct {
    Cell start, bin_size;
    Cell samples; // in each bin
} Side;

typedef struct {
    Sampler repeating, padding;
    bool takes_max, half_pixel, widens;
    Cell scale;
    Number sampling_ratio;
    Side sides[2];
} Aligner;

static Side aligned_side(const Aligner *aligner, Cell from, Cell to, Number bins,
                         const Rule **open) {
    const Arithmetic *math = aligner->repeating.coordinate_math;
    Cell shift = cell_exact(aligner->half_pixel ? 0.5 : 0);
    Cell start = cell_subtract(math, cell_multiply(math, from, aligner->scale), shift);
    Cell end = cell_subtract(math, cell_multiply(math, to, aligner->scale), shift);
    Cell size = cell_subtract(math, end, start);
    if (size.open || !cell_is_finite(size) || size.low <= 0) {
        *open = size.open ? size.rule : &ODD_REGION;
        bool finite = isfinite(size.nominal);
        start = cell_exact(finite ? start.nominal : 0);
        size = cell_exact(finite ? GREATER(size.nominal, !aligner->half_pixel) : 1);
    }
    if (aligner->widens)
        size = coordinate_clamp(size, 1, INFINITY);
    Side side = {start, cell_divide(math, size, cell_exact(bins)),
                 cell_exact(aligner->sampling_ratio)};
    if (!aligner->sampling_ratio) {
        bool divides = cell_is_exact(size) && fmodl(size.low, bins) == 0;
        side.samples = divides ? cell_exact(size.low / bins) : side.bin_size;
        side.samples = coordinate_clamp(cell_map_rising(side.samples, ceill), 1, INFINITY);
    }
    return side;
}

// The greatest of the four weighted terms of a sample.
static Cell greatest_term(const Sampler *sampler, size_t base, const Cell point[2]) {
    const Arithmetic *math = sampler->value_math;
    Footprint footprints[2];
    for (int side = HEIGHT; side <= WIDTH; side++) {
        Cell inside = coordinate_clamp(point[side], 0, sampler->image->shape.dims[2 + side] - 1);
        footprints[side] = sampler_footprint(sampler, 2 + side, inside, cell_exact(1));
    }
    const Footprint *rows = &footprints[HEIGHT], *columns = &footprints[WIDTH];
    Cell greatest = cell_exact(rows->count < 2 || columns->count < 2 ? 0 : -INFINITY);
    call_spend(sampler->call, (Number)rows->count * columns->count);
    for (const Tap *row = rows->taps; row < rows->taps + rows->count; row++)
        for (const Tap *column = columns->taps; column < columns->taps + columns->count; column++) {
            Cell value = sampler->cells[base + (size_t)(row->offset + column->offset)];
            Cell weight = cell_multiply(math, row->weight, column->weight);
            greatest = cell_max(math, greatest, cell_multiply(math, weight, value));
        }
    return greatest;
}

typedef struct {
    Cell value, greatest_term;
} Sample;

static Sample sample_at(const Aligner *aligner, size_t base, const Cell point[2]) {
    const Sampler *sampler = &aligner->repeating;
    Footprint footprints[2];
    bool outside = false, far = false, may_be_far = false;
    for (int side = HEIGHT; side <= WIDTH; side++) {
        Number last = sampler->image->shape.dims[2 + side] - 1;
        outside |= point[side].low < -0.5L || point[side].high > last + 0.5L;
        may_be_far |= point[side].low < -1 || point[side].high > last + 1;
        far |= point[side].nominal < -1 || point[side].nominal > last + 1;
        footprints[side] = sampler_footprint(sampler, 2 + side, point[side], cell_exact(1));
    }
    Sample sample = {sampler_read(sampler, base, footprints, 2)};
    if (aligner->takes_max)
        sample.greatest_term = greatest_term(sampler, base, point);
    if (!outside)
        return sample;
    for (int side = HEIGHT; side <= WIDTH; side++)
        footprints[side] =
            sampler_footprint(&aligner->padding, 2 + side, point[side], cell_exact(1));
    Cell padded = sampler_read(&aligner->padding, base, footprints, 2);
    sample.value = cell_under(&REGION_BORDER, cell_union(sample.value, padded));
    sample.greatest_term = cell_union(sample.greatest_term, cell_exact(0));
    // The official evaluator weighs the first element so, which gives NaN unless it is finite.
    sample.value.nan |= may_be_far && !cell_is_finite(sampler->cells[base]);
    if (far)
        sample.value.nominal = sample.greatest_term.nominal = 0;
    return sample;
}

static Cell sample_coordinate(const Arithmetic *math, const Side *side, Number bin, Number sample,
                              Number samples) {
    Cell within = cell_divide(math, cell_multiply(math, cell_exact(sample + 0.5L), side->bin_size),
                              cell_exact(samples));
    return cell_add(
        math, cell_add(math, side->start, cell_multiply(math, cell_exact(bin), side->bin_size)),
        within);
}

static Cell pool_samples(const Aligner *aligner, size_t base, const int64_t bin[2], Number rows,
                         Number columns) {
    Call *call = aligner->repeating.call;
    const Arithmetic *math = aligner->repeating.value_math;
    call_spend(call, rows * columns);
    Sum sum = sum_begin(math);
    Cell greatest = cell_exact(-INFINITY), of_terms = greatest;
    ArenaMark mark = arena_mark(call->arena);
    for (size_t row = 0; row < (size_t)rows; row++)
        for (size_t column = 0; column < (size_t)columns; column++) {
            Cell point[] = {
                sample_coordinate(math, &aligner->sides[HEIGHT], bin[HEIGHT], row, rows),
                sample_coordinate(math, &aligner->sides[WIDTH], bin[WIDTH], column, columns)};
            Sample sample = sample_at(aligner, base, point);
            sum_add(&sum, sample.value);
            greatest = cell_max(math, greatest, sample.value);
            of_terms = cell_max(math, of_terms, sample.greatest_term);
            arena_rewind(call->arena, mark);
        }
    return aligner->takes_max ? cell_under(&MAX_ORDER, cell_union(of_terms, greatest))
                              : sum_end_mean(&sum, rows * columns);
}

// Where the size of a bin is near a whole number, so that the count of samples is unsure, each
// count gives a result.
static Cell pool_bin(const Aligner *aligner, size_t base, const int64_t bin[2]) {
    Cell rows = aligner->sides[HEIGHT].samples, columns = aligner->sides[WIDTH].samples;
    Cell pooled = pool_samples(aligner, base, bin, rows.nominal, columns.nominal);
    if (rows.high - rows.low > 1 || columns.high - columns.low > 1)
        return sample_opened(&RULE_ROUNDING, pooled);
    for (int i = 0; i <= rows.high - rows.low; i++)
        for (int j = 0; j <= columns.high - columns.low; j++)
            if (rows.low + i != rows.nominal || columns.low + j != columns.nominal)
                pooled = cell_union(
                    pooled, pool_samples(aligner, base, bin, rows.low + i, columns.low + j));
    return pooled;
}

static void run_roi_align(Call *call) {
    static const char *const MODES[] = {"avg", "max", NULL};
    static const char *const SHIFTS[] = {"output_half_pixel", "half_pixel", NULL};
    const Allowed *x = call->inputs[0], *rois = call->inputs[1], *images = call->inputs[2];
    Allowed *y = pooled_output(call, 4, node_int(call->node, "output_height"),
                               node_int(call->node, "output_width"));
    REQUIRE(call, shape_equal(&images->shape, &SHAPE(y->shape.dims[0])),
            "batch_indices does not have one element for each region");
    Aligner aligner = {sampler_begin(call, x, FILTER_LINEAR, x->type),
                       .takes_max = attribute_choice(call, "mode", MODES),
                       .half_pixel =
                           call->version >= 16 &&
                           attribute_choice(call, "coordinate_transformation_mode", SHIFTS),
                       .scale = cell_constant(x->math, node_float(call->node, "spatial_scale")),
                       .sampling_ratio = node_int(call->node, "sampling_ratio")};
    REQUIRE(call, aligner.sampling_ratio >= 0, "sampling_ratio is negative");
    aligner.widens = !aligner.half_pixel;
    aligner.padding = aligner.repeating;
    aligner.padding.edge = EDGE_ZERO;
    size_t region_size = shape_span(&y->shape, 1, 4), plane_size = shape_span(&x->shape, 2, 4);
    int64_t position[MAX_RANK] = {0};
    for (size_t region = 0; region * region_size < y->count; region++) {
        const Rule *open = NULL;
        Aligner literal = aligner;
        literal.widens = false;
        bool tiny = false;
        for (int side = HEIGHT; side <= WIDTH; side++) {
            Cell from = allowed_get(rois, 4 * region + 1 - side),
                 to = allowed_get(rois, 4 * region + 3 - side);
            aligner.sides[side] = aligned_side(&aligner, from, to, y->shape.dims[2 + side], &open);
            literal.sides[side] = aligned_side(&literal, from, to, y->shape.dims[2 + side], &open);
            tiny |= literal.sides[side].bin_size.low < aligner.sides[side].bin_size.low;
        }
        size_t start = image_start(call, allowed_get(images, region), &open);
        for (size_t i = 0; i < region_size; i++, position_advance(&y->shape, position)) {
            size_t base = start + (size_t)position[1] * plane_size;
            Cell pooled = pool_bin(&aligner, base, position + 2);
            if (tiny)
                pooled = cell_under(&TINY_REGION,
                                    cell_union(pooled, pool_bin(&literal, base, position + 2)));
            allowed_put(y, region * region_size + i, open ? sample_opened(open, pooled) : pooled);
        }
    }
}

// The element that a corner is rounded to. Halves go away from zero, or to even.
static Number whole_corner(const Arithmetic *math, Cell corner, Cell scale, const Rule **open) {
    Cell scaled = cell_multiply(math, corner, scale);
    if (scaled.open || !cell_is_finite(scaled) || cell_magnitude(scaled) > INT32_MAX) {
        *open = scaled.open ? scaled.rule : &ODD_REGION;
        return 0;
    }
    Number whole = roundl(scaled.nominal);
    if (scaled.low <= whole - 0.5L || scaled.high >= whole + 0.5L)
        *open = &RULE_ROUNDING;
    return whole;
}

// The elements from `first` up to `end` along one axis. Each limit is a range of whole numbers.
typedef struct {
    Cell first, end;
} Span;

static Span bin_span(const Arithmetic *math, Number from, Number to, Number bin, Number bins,
                     Number length) {
    Number size = GREATER(to - from + 1, 1);
    Cell step = fmodl(size, bins) == 0 ? cell_constant(math, size / bins)
                                       : cell_divide(math, cell_exact(size), cell_exact(bins));
    Cell limits[2];
    for (int i = 0; i < 2; i++) {
        Cell limit = cell_multiply(math, cell_exact(bin + i), step);
        limit.nominal = (bin + i) * size / bins;
        limit = cell_map_rising(limit, i ? ceill : floorl);
        limits[i] = coordinate_clamp(
            cell_range(from + limit.nominal, from + limit.low, from + limit.high), 0, length);
    }
    return (Span){limits[0], limits[1]};
}

static Cell greatest_in(Call *call, size_t base, Span rows, Span columns) {
    const Allowed *x = call->inputs[0];
    call_spend(call, (rows.end.high - rows.first.low) * (columns.end.high - columns.first.low));
    Cell greatest = cell_exact(-INFINITY);
    for (size_t row = (size_t)rows.first.low; row < rows.end.high; row++)
        for (size_t column = (size_t)columns.first.low; column < columns.end.high; column++) {
            Cell value = allowed_get(x, base + row * (size_t)x->shape.dims[3] + column);
            if (row < rows.first.high || row >= rows.end.low || column < columns.first.high ||
                column >= columns.end.low)
                value.low = -INFINITY;
            if (row < rows.first.nominal || row >= rows.end.nominal ||
                column < columns.first.nominal || column >= columns.end.nominal)
                value.nominal = -INFINITY;
            greatest = cell_max(x->math, greatest, value);
        }
    if (rows.first.nominal >= rows.end.nominal || columns.first.nominal >= columns.end.nominal)
        greatest.nominal = 0;
    bool may_be_empty = rows.first.high >= rows.end.low || columns.first.high >= columns.end.low;
    return may_be_empty ? sample_opened(&EMPTY_BIN, greatest) : cell_under(&WHOLE_BINS, greatest);
}

static void run_max_roi_pool(Call *call) {
    const Allowed *x = call->inputs[0], *rois = call->inputs[1];
    Integers bins = node_ints(call->node, "pooled_shape");
    REQUIRE(call, bins.count == 2, "pooled_shape needs a height and a width");
    Allowed *y = pooled_output(call, 5, bins.items[HEIGHT], bins.items[WIDTH]);
    // The scale is a float32, so the bins of a float64 image need be no better.
    const Arithmetic *math = x->type == TYPE_FLOAT64 ? call_math(call, TYPE_FLOAT32) : x->math;
    Cell scale = cell_constant(math, node_float(call->node, "spatial_scale"));
    size_t region_size = shape_span(&y->shape, 1, 4), plane_size = shape_span(&x->shape, 2, 4);
    int64_t position[MAX_RANK] = {0};
    for (size_t region = 0; region * region_size < y->count; region++) {
        const Rule *open = NULL;
        Number from[2], to[2];
        for (int side = HEIGHT; side <= WIDTH; side++) {
            from[side] = whole_corner(math, allowed_get(rois, 5 * region + 2 - side), scale, &open);
            to[side] = whole_corner(math, allowed_get(rois, 5 * region + 4 - side), scale, &open);
            open = to[side] < from[side] ? &ODD_REGION : open;
        }
        size_t start = image_start(call, allowed_get(rois, 5 * region), &open);
        for (size_t i = 0; i < region_size; i++, position_advance(&y->shape, position)) {
            Span spans[2];
            for (int side = HEIGHT; side <= WIDTH; side++)
                spans[side] = bin_span(math, from[side], to[side], position[2 + side],
                                       bins.items[side], x->shape.dims[2 + side]);
            Cell pooled = greatest_in(call, start + (size_t)position[1] * plane_size, spans[HEIGHT],
                                      spans[WIDTH]);
            y->cells[region * region_size + i] = open ? sample_opened(open, pooled) : pooled;
        }
    }
}

const Operator REGION_OPERATORS[] = {
    {"RoiAlign", run_roi_align},
    {"MaxRoiPool", run_max_roi_pool},
    {0},
};
