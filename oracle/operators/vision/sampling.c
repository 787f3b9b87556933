// Turns a coordinate into taps with ranges for weights, and taps into a sample.
#include "oracle/operators/vision/sampling.h"

#include "oracle/sum.h"

// No index of a real tensor comes near this, and it converts to an integer safely.
#define FARTHEST_COORDINATE 0x1p48L

Cell length_ratio(const Arithmetic *math, Number a, Number b) {
    int exponent = 0;
    return frexpl(a / b, &exponent) == 0.5 ? cell_exact(a / b)
                                           : cell_divide(math, cell_exact(a), cell_exact(b));
}

Cell coordinate_clamp(Cell coordinate, Number low, Number high) {
    coordinate.nominal = fminl(fmaxl(coordinate.nominal, low), high);
    coordinate.low = LESSER(GREATER(coordinate.low, low), high);
    coordinate.high = LESSER(GREATER(coordinate.high, low), high);
    return coordinate;
}

Cell sample_opened(const Rule *rule, Cell cell) { return cell_union(cell, cell_open(rule, 0)); }

// The difference of two such values, which some formulas take, may not be finite.
static bool is_extreme(const Sampler *sampler, Cell value) {
    return value.nan || cell_magnitude(value) > sampler->value_math->largest / 2;
}

Sampler sampler_begin(Call *call, const Allowed *image, Filter filter, ElementType coordinates) {
    REQUIRE(call, filter == FILTER_NEAREST || image->type != TYPE_STRING,
            "strings cannot be interpolated");
    Sampler sampler = {call,
                       image,
                       call_cells(call, image),
                       .coordinate_math = call_math(call, coordinates),
                       .value_math =
                           image->math->integer ? call_math(call, TYPE_FLOAT32) : image->math,
                       .filter = filter};
    shape_strides(&image->shape, sampler.strides);
    for (size_t i = 0; filter != FILTER_NEAREST && i < image->count; i++)
        sampler.has_extremes |= is_extreme(&sampler, sampler.cells[i]);
    return sampler;
}

static bool is_mirror(Edge edge) {
    return edge == EDGE_MIRROR_CENTRES || edge == EDGE_MIRROR_BORDERS;
}

static int64_t offset_at(const Sampler *sampler, int axis, int64_t index) {
    int64_t length = sampler->image->shape.dims[axis];
    if (is_mirror(sampler->edge)) {
        int64_t doubled_end = sampler->edge == EDGE_MIRROR_BORDERS;
        int64_t period = GREATER(2 * (length - 1 + doubled_end), 1);
        index = (index % period + period) % period;
        index = index < length ? index : period - doubled_end - index;
    } else if (sampler->edge == EDGE_REPEAT) {
        index = LESSER(GREATER(index, 0), length - 1);
    }
    return index < 0 || index >= length ? OUTSIDE : index * sampler->strides[axis];
}

static void add_candidates(const Sampler *sampler, int axis, Cell coordinate, Footprint *into) {
    int64_t first = (int64_t)sampler->nearest(coordinate.low);
    int64_t last = (int64_t)sampler->nearest(coordinate.high);
    int64_t nominal = (int64_t)sampler->nearest(coordinate.nominal);
    if (sampler->nearest_outside && (first < 0 || last >= sampler->image->shape.dims[axis]))
        *into = (Footprint){.rule = sampler->nearest_outside, .open = true};
    into->taps = SCRATCH(sampler->call, Tap, (size_t)(last - first + 2));
    into->taps[into->count++].offset = offset_at(sampler, axis, nominal);
    for (int64_t index = first; index <= last; index++)
        if (index != nominal)
            into->taps[into->count++].offset = offset_at(sampler, axis, index);
}

static Number filter_radius(const Sampler *sampler) {
    return sampler->filter == FILTER_CUBIC ? 2 : 1;
}

// The triangle, or the cubic of Keys (1981), in factors.
static Number filter_at(const Sampler *sampler, Number distance) {
    Number a = sampler->cubic_coefficient;
    if (distance >= filter_radius(sampler))
        return 0;
    if (sampler->filter == FILTER_LINEAR)
        return 1 - distance;
    return distance < 1 ? (distance - 1) * ((a + 2) * distance * distance - distance - 1)
                        : a * (distance - 1) * (distance - 2) * (distance - 2);
}

// The error is absolute, since runtimes take 1 - t, or write a + t * (b - a).
static Cell weight_at(const Sampler *sampler, Cell distance) {
    Number nominal = filter_at(sampler, distance.nominal), error = sampler->value_math->unit;
    if (sampler->filter == FILTER_LINEAR) {
        Cell weight = cell_range(nominal, filter_at(sampler, distance.high),
                                 filter_at(sampler, distance.low));
        return coordinate_clamp(cell_widen(weight, 0, error + sampler->coordinate_math->unit), 0,
                                INFINITY);
    }
    // Multiplied out, the outer cubic has terms up to 20a that cancel.
    Number size = fabsl(sampler->cubic_coefficient), steepest = 1.5L + size;
    Number middle = filter_at(sampler, (distance.low + distance.high) / 2);
    error += (4 + (distance.high > 1 ? 32 : 4) * size) * sampler->coordinate_math->unit +
             steepest * (distance.high - distance.low) / 2;
    return cell_range(nominal, middle - error, middle + error);
}

// On an element, the weights are 1 and 0, unless the cubic's coefficients round.
static bool hits_element(const Sampler *sampler, Cell coordinate, Cell scale) {
    Number sixteenths = sampler->filter == FILTER_CUBIC ? 16 * sampler->cubic_coefficient : 0;
    return cell_is(scale, 1) && cell_is(coordinate, floorl(coordinate.low)) &&
           sixteenths == floorl(sixteenths) && fabsl(sixteenths) <= 32;
}

// Both neighbours of the last element are that element, and a runtime may give each half its
// weight.
static Cell whole_weight(const Sampler *sampler, int axis, int64_t index) {
    bool may_split = sampler->edge != EDGE_ZERO && !sampler->image->math->integer &&
                     index >= sampler->image->shape.dims[axis] - 1;
    return cell_widen(cell_exact(1), may_split ? 2 * sampler->coordinate_math->sum_unit : 0, 0);
}

static void normalize(const Sampler *sampler, Footprint *footprint, Cell total) {
    static const Rule NO_WEIGHT = {"sample-without-weight", BASIS_SILENT,
                                   "weights that sum to zero cannot be scaled to a sum of 1"};
    if (cell_spans(total, 0)) {
        footprint->open = true;
        footprint->rule = &NO_WEIGHT;
        return;
    }
    for (size_t i = 0; i < footprint->count; i++)
        footprint->taps[i].weight =
            cell_divide(sampler->coordinate_math, footprint->taps[i].weight, total);
}

static void add_weighted(const Sampler *sampler, int axis, Cell coordinate, Cell scale,
                         Footprint *into) {
    const Arithmetic *math = sampler->coordinate_math;
    Number radius = filter_radius(sampler), support = radius / scale.low;
    // A runtime that clamps the coordinate first reads on from the edge.
    Cell clamped = coordinate_clamp(coordinate, 0, sampler->image->shape.dims[axis] - 1);
    Cell window = is_mirror(sampler->edge) ? coordinate : cell_union(coordinate, clamped);
    int64_t first = (int64_t)floorl(window.low - support);
    int64_t last = (int64_t)ceill(window.high + support);
    Tap *taps = into->taps = SCRATCH(sampler->call, Tap, (size_t)(last - first + 1));
    bool hit = hits_element(sampler, coordinate, scale), rescale = !cell_is(scale, 1);
    Sum total = sum_begin(math);
    for (int64_t index = first; index <= last; index++) {
        Cell distance = cell_abs(math, cell_subtract(math, cell_exact(index), coordinate));
        distance = cell_is(scale, 1) ? distance : cell_multiply(math, distance, scale);
        bool weighs = hit ? index == coordinate.low : distance.low <= radius;
        Tap tap = {offset_at(sampler, axis, index), !weighs ? cell_exact(0)
                                                    : hit   ? whole_weight(sampler, axis, index)
                                                            : weight_at(sampler, distance)};
        if (tap.offset == OUTSIDE) {
            rescale |= weighs && sampler->edge == EDGE_EXCLUDE;
            continue;
        }
        taps[into->reach++] = weighs ? taps[into->count] : tap;
        if (weighs) {
            taps[into->count++] = tap;
            sum_add(&total, tap.weight);
        }
    }
    if (rescale)
        normalize(sampler, into, sum_end(&total));
}

Footprint sampler_footprint(const Sampler *sampler, int axis, Cell coordinate, Cell scale) {
    Footprint footprint = {.rule = coordinate.rule};
    Number length = sampler->image->shape.dims[axis];
    // Beyond the margin only the edge is read. It lies between elements, where weights round.
    Number margin = filter_radius(sampler) / scale.low + 0.5L;
    call_spend(sampler->call, 2 * margin);
    bool known = !coordinate.open && cell_is_finite(coordinate);
    coordinate = is_mirror(sampler->edge)
                     ? coordinate_clamp(coordinate, -FARTHEST_COORDINATE, FARTHEST_COORDINATE)
                     : coordinate_clamp(coordinate, -margin, length - 1 + margin);
    if (!known || coordinate.high - coordinate.low > length + 2 * margin ||
        cell_magnitude(coordinate) >= FARTHEST_COORDINATE) {
        footprint.open = true;
        footprint.rule = footprint.rule ? footprint.rule : &RULE_ROUNDING;
        coordinate = cell_exact(coordinate.nominal);
    }
    call_spend(sampler->call, coordinate.high - coordinate.low);
    if (sampler->filter == FILTER_NEAREST)
        add_candidates(sampler, axis, coordinate, &footprint);
    else
        add_weighted(sampler, axis, coordinate, scale, &footprint);
    return footprint;
}

static Cell any_candidate(const Sampler *sampler, size_t base, const Footprint *footprints,
                          int rank) {
    static const Bytes EMPTY = {(const uint8_t *)"", 0};
    if (!rank)
        return sampler->cells[base];
    Cell any = {0};
    for (size_t i = 0; i < footprints->count; i++) {
        int64_t offset = footprints->taps[i].offset;
        Cell one = sampler->image->type == TYPE_STRING ? cell_text(&EMPTY) : cell_exact(0);
        if (offset != OUTSIDE)
            one = any_candidate(sampler, base + (size_t)offset, footprints + 1, rank - 1);
        any = i ? cell_union(any, one) : one;
    }
    return any;
}

static void add_terms(const Sampler *sampler, Sum *sum, size_t base, const Footprint *footprints,
                      int rank, Cell weight) {
    if (rank) {
        for (const Tap *tap = footprints->taps; tap < footprints->taps + footprints->count; tap++)
            add_terms(sampler, sum, base + (size_t)tap->offset, footprints + 1, rank - 1,
                      cell_exact_product(weight, tap->weight));
        return;
    }
    Cell value = sampler->cells[base];
    if (!cell_is_finite(value) && cell_spans(weight, 0)) {
        Cell term = cell_union(cell_exact_product(weight, value), cell_exact(0));
        term.nominal = weight.nominal == 0 ? 0 : term.nominal;
        sum_add(sum, term);
    } else {
        sum_add_product(sum, weight, value);
    }
}

// Widens a sample for each extreme element that a runtime may read for it, with or without weight.
static void allow_extremes(const Sampler *sampler, Cell *sample, size_t base,
                           const Footprint *footprints, int rank) {
    if (rank) {
        for (size_t i = 0; i < footprints->reach; i++)
            allow_extremes(sampler, sample, base + (size_t)footprints->taps[i].offset,
                           footprints + 1, rank - 1);
        return;
    }
    Cell value = sampler->cells[base];
    if (!is_extreme(sampler, value))
        return;
    // An infinity that is read twice at an edge gives NaN, unless its weights are added first.
    if (cell_is_finite(value) || (cell_may_be_infinite(value) && !cell_has_numbers(*sample)))
        *sample = sample_opened(&RULE_LITERAL_FORMULA, *sample);
    else
        *sample = cell_under(&RULE_ZERO_TIMES_SPECIAL, cell_union(*sample, cell_nan()));
}

static Cell weighted_sum(const Sampler *sampler, size_t base, const Footprint *footprints,
                         int rank) {
    size_t only = base;
    bool copies = true;
    for (int axis = 0; copies && axis < rank; axis++) {
        copies = footprints[axis].count == 1 && cell_is(footprints[axis].taps->weight, 1);
        only += copies ? (size_t)footprints[axis].taps->offset : 0;
    }
    Sum sum = sum_begin(sampler->value_math);
    if (copies)
        sum_add(&sum, sampler->cells[only]);
    else
        add_terms(sampler, &sum, base, footprints, rank, cell_exact(1));
    Cell sample = sum_end(&sum);
    if (sampler->has_extremes)
        allow_extremes(sampler, &sample, base, footprints, rank);
    return sample;
}

Cell sampler_read(const Sampler *sampler, size_t base, const Footprint *footprints, int rank) {
    Number steps = 1;
    for (int axis = 0; axis < rank; axis++)
        steps *=
            GREATER(sampler->has_extremes ? footprints[axis].reach : footprints[axis].count, 1);
    call_spend(sampler->call, steps);
    Cell sample = sampler->filter == FILTER_NEAREST ? any_candidate(sampler, base, footprints, rank)
                                                    : weighted_sum(sampler, base, footprints, rank);
    for (int axis = 0; axis < rank; axis++) {
        if (footprints[axis].open)
            sample = sample_opened(footprints[axis].rule, sample);
        else if (!sample.rule)
            sample.rule = footprints[axis].rule;
    }
    return sample;
}
