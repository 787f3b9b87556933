// Resize, and Upsample before it. Where the text can be read in several ways, each reading is
// sampled and the results are united.
#include "oracle/choice.h"
#include "oracle/operators/vision/sampling.h"

static const Rule SCALE_READINGS = {
    "resize-scale", BASIS_SILENT,
    "where length times scale is not whole, the given scale or the ratio of lengths may be used"};
static const Rule NO_COORDINATE_RULE = {"resize-no-coordinate-rule", BASIS_SILENT,
                                        "before opset 11 no rule places the samples"};
static const Rule ONE_CORNER = {"resize-one-corner", BASIS_SILENT,
                                "align_corners divides by zero for an output of length 1"};
static const Rule LENGTH_ROUNDING = {"resize-length-rounding", BASIS_SILENT,
                                     "the output length depends on the precision of a product"};
static const Rule CROPPED_LENGTH = {
    "resize-cropped-length", BASIS_SILENT,
    "the text scales the output length by the roi, and shape inference does not"};
static const Rule IDLE_ROI = {
    "resize-idle-roi", BASIS_SILENT,
    "a roi that takes no effect is still said to hold a start and an end for each axis",
    .permits_error = true};
static const Rule ALL_EXCLUDED = {
    "resize-all-excluded", BASIS_SILENT,
    "exclude_outside leaves no weight to renormalize when the nearest index is outside"};
static const Rule ZERO_SIZE = {"resize-to-nothing", BASIS_SILENT,
                               "a size of 0 implies a scale of 0, which is not allowed"};
static const Rule EMPTY_AS_ABSENT = {
    "resize-empty-as-absent", BASIS_SILENT,
    "only opset 11 says that empty scales count as absent beside sizes"};
static const Rule UNSCALED_SHIFT = {
    "resize-unscaled-shift", BASIS_SILENT,
    "tf_half_pixel_for_nn shifts even an axis of scale 1, which TensorFlow leaves alone"};
static const Rule TEXT_EXTRAPOLATION = {"resize-text-extrapolation", BASIS_SILENT,
                                        "the extrapolation value is a number, not a string"};

typedef enum {
    HALF_PIXEL,
    PYTORCH_HALF_PIXEL,
    ALIGN_CORNERS,
    ASYMMETRIC,
    CROP,
    HALF_PIXEL_SYMMETRIC,
    HALF_PIXEL_FOR_NN,
    SHIFT_IF_SCALED,
    ANY_OVERLAP, // any input element that the output element covers
} Transform;

typedef struct {
    bool listed;
    Number from, to; // lengths
    Cell scale, start, end;
} Axis;

typedef struct {
    Transform transform;
    AxisSet by_ratio; // where the scale is the ratio of the lengths
    bool fractional;  // the output length counts as the input length times the scale
} Reading;

typedef struct {
    Call *call;
    const Arithmetic *math; // scales are float32, so coordinates need be no better
    Sampler sampler;
    Transform transform;
    bool has_transform, antialias;
    Cell extrapolation;
    int rank, listed_count, listed[MAX_RANK];
    Axis axes[MAX_RANK];
} Resize;

enum { UPSAMPLE, RESIZE };

static Number half_down(Number x) { return ceill(x - 0.5L); }
static Number half_up(Number x) { return floorl(x + 0.5L); }

static void read_modes(Resize *resize) {
    static const char *const FILTERS[] = {"nearest", "linear", "cubic", NULL};
    static const char *const TRANSFORMS[] = {
        "half_pixel",         "pytorch_half_pixel",   "align_corners",        "asymmetric",
        "tf_crop_and_resize", "half_pixel_symmetric", "tf_half_pixel_for_nn", NULL};
    static const char *const NEAREST_MODES[] = {"round_prefer_floor", "round_prefer_ceil", "floor",
                                                "ceil", NULL};
    static Number (*const NEAREST[])(Number) = {half_down, half_up, floorl, ceill};
    Call *call = resize->call;
    Filter filter = (Filter)attribute_choice(call, "mode", FILTERS);
    Sampler *sampler = &resize->sampler;
    *sampler = sampler_begin(call, call->inputs[0], filter, TYPE_FLOAT32);
    resize->has_transform = call->row->variant == RESIZE && call->version >= 11;
    if (!resize->has_transform) {
        REQUIRE(call, filter != FILTER_CUBIC, "cubic mode needs opset 11");
        resize->transform = filter == FILTER_NEAREST ? ANY_OVERLAP : ASYMMETRIC;
        sampler->nearest = floorl;
        return;
    }
    resize->transform =
        (Transform)attribute_choice(call, "coordinate_transformation_mode", TRANSFORMS);
    REQUIRE(call,
            (resize->transform != HALF_PIXEL_SYMMETRIC || call->version >= 19) &&
                (resize->transform != HALF_PIXEL_FOR_NN || call->version < 13),
            "this version lacks the coordinate transformation");
    resize->extrapolation = cell_exact(node_float(call->node, "extrapolation_value"));
    if (filter == FILTER_NEAREST) {
        sampler->nearest = NEAREST[attribute_choice(call, "nearest_mode", NEAREST_MODES)];
        sampler->nearest_outside = node_int(call->node, "exclude_outside") ? &ALL_EXCLUDED : NULL;
        return;
    }
    resize->antialias = node_int(call->node, "antialias");
    sampler->edge = node_int(call->node, "exclude_outside") ? EDGE_EXCLUDE : EDGE_REPEAT;
    sampler->cubic_coefficient = node_float(call->node, "cubic_coeff_a");
    REQUIRE(call, filter != FILTER_CUBIC || isfinite(sampler->cubic_coefficient),
            "cubic_coeff_a is not finite");
}

static void read_axes(Resize *resize) {
    Call *call = resize->call;
    const Shape *shape = &call->inputs[0]->shape;
    Integers given = node_ints(call->node, "axes");
    REQUIRE(call, given.count <= MAX_RANK, "there are more axes than any tensor has");
    call_axis_set(call, given, shape->rank);
    resize->rank = shape->rank;
    resize->listed_count = given.count ? (int)given.count : shape->rank;
    for (int axis = 0; axis < shape->rank; axis++)
        resize->axes[axis] = (Axis){false,         shape->dims[axis], shape->dims[axis],
                                    cell_exact(1), cell_exact(0),     cell_exact(1)};
    const Allowed *roi = resize->transform == CROP ? call_named_input(call, "roi") : NULL;
    size_t count = (size_t)resize->listed_count;
    REQUIRE(call, resize->transform != CROP || (roi && roi->count == 2 * count),
            "roi needs a start and an end for each axis");
    const Allowed *idle = roi ? NULL : call_named_input(call, "roi");
    if (idle && idle->count && idle->count != 2 * count)
        call_excuse(call, &IDLE_ROI);
    for (size_t i = 0; i < count; i++) {
        resize->listed[i] = given.count ? call_axis(call, given.items[i], shape->rank) : (int)i;
        Axis *axis = &resize->axes[resize->listed[i]];
        axis->listed = true;
        if (roi) {
            axis->start = cell_round(resize->math, allowed_get(roi, i));
            axis->end = cell_round(resize->math, allowed_get(roi, count + i));
        }
    }
}

static void apply_scale(Resize *resize, Axis *axis, Cell scale) {
    Call *call = resize->call;
    REQUIRE(call,
            isfinite(scale.nominal) &&
                (call->row->variant == RESIZE ? scale.nominal > 0 : scale.nominal >= 1),
            "a scale of %Lg is not allowed", scale.nominal);
    if (scale.open || !cell_is_finite(scale) || scale.low <= 0) {
        call_doubt(call, scale.open ? scale.rule : &RULE_ROUNDING);
        scale = cell_exact(scale.nominal);
    }
    axis->scale = scale;
    axis->to = floorl((float)(axis->from * scale.nominal));
    if (floorl(axis->from * scale.low) != axis->to || floorl(axis->from * scale.high) != axis->to ||
        floorl((float)(axis->from * scale.high)) != axis->to)
        call_doubt(call, &LENGTH_ROUNDING);
    if (!cell_is(cell_subtract(resize->math, axis->end, axis->start), 1))
        call_doubt(call, &CROPPED_LENGTH);
}

static void apply_sizes(Resize *resize, Integers sizes) {
    enum { STRETCH, NOT_LARGER, NOT_SMALLER };
    static const char *const POLICIES[] = {"stretch", "not_larger", "not_smaller", NULL};
    Call *call = resize->call;
    int policy =
        call->version < 18 ? STRETCH : attribute_choice(call, "keep_aspect_ratio_policy", POLICIES);
    Cell common = {0};
    for (size_t i = 0; i < sizes.count; i++) {
        Axis *axis = &resize->axes[resize->listed[i]];
        axis->to = sizes.items[i];
        REQUIRE(call, axis->to >= 0, "a size is negative");
        REQUIRE(call, axis->from || (!axis->to && policy == STRETCH), "an empty axis has no scale");
        if (axis->from && !axis->to)
            call_excuse(call, &ZERO_SIZE);
        axis->scale = length_ratio(resize->math, axis->to, axis->from);
        if (!i || (axis->scale.nominal < common.nominal) == (policy == NOT_LARGER))
            common = axis->scale;
    }
    for (size_t i = 0; policy != STRETCH && i < sizes.count; i++) {
        Axis *axis = &resize->axes[resize->listed[i]];
        Cell length = cell_multiply(resize->math, common, cell_exact(axis->from));
        axis->scale = common;
        axis->to = half_up(length.nominal);
        if (half_up(length.low) != half_up(length.high))
            call_doubt(call, &LENGTH_ROUNDING);
    }
}

static Shape read_lengths(Resize *resize) {
    Call *call = resize->call;
    const Allowed *scales = call_named_input(call, "scales");
    const Allowed *sizes = call_named_input(call, "sizes");
    Floats fixed = node_floats(call->node, "scales");
    size_t scale_count = scales ? scales->count : fixed.count;
    size_t size_count = sizes ? sizes->count : 0;
    REQUIRE(call, scales || sizes || attributes_find(call->node->attributes, "scales"),
            "neither scales nor sizes is given");
    REQUIRE(call,
            !(scale_count && size_count) &&
                scale_count + size_count == (size_t)resize->listed_count,
            "either scales or sizes must have one element for each axis");
    for (size_t i = 1; i < call->input_count; i++)
        REQUIRE(call, !call->inputs[i] || call->inputs[i]->shape.rank == 1,
                "roi, scales or sizes is not a list");
    if (scales && sizes && (call->version > 11 || !size_count))
        call_excuse(call, &EMPTY_AS_ABSENT);
    for (size_t i = 0; i < scale_count; i++)
        apply_scale(resize, &resize->axes[resize->listed[i]],
                    scales ? allowed_get(scales, i) : cell_exact(fixed.items[i]));
    if (size_count)
        apply_sizes(resize, call_integers(call, sizes));
    Shape shape = {resize->rank};
    for (int axis = 0; axis < shape.rank; axis++) {
        REQUIRE(call, resize->axes[axis].to <= INT64_MAX, "an output length is too large");
        shape.dims[axis] = (int64_t)resize->axes[axis].to;
    }
    return shape;
}

static bool is_whole(const Axis *axis) {
    return cell_is_exact(axis->scale)
               ? axis->from * axis->scale.low == axis->to
               : fabsl(axis->from * axis->scale.nominal - axis->to) <= 4 * LDBL_EPSILON * axis->to;
}

// The distance between samples that run from the first input element to the last.
static Cell corner_step(const Resize *resize, const Axis *axis, Reading reading) {
    const Arithmetic *math = resize->math;
    if (!reading.fractional || is_whole(axis))
        return length_ratio(math, axis->from - 1, axis->to - 1);
    Cell length = cell_multiply(math, cell_exact(axis->from), axis->scale);
    return cell_divide(math, cell_exact(axis->from - 1),
                       cell_subtract(math, length, cell_exact(1)));
}

static Cell crop_coordinate(const Resize *resize, const Axis *axis, Reading reading, Cell index) {
    const Arithmetic *math = resize->math;
    Cell last = cell_exact(axis->from - 1);
    if (axis->to == 1)
        return cell_multiply(math, cell_add(math, axis->start, axis->end),
                             cell_exact(last.low / 2));
    Cell step = cell_multiply(math, cell_subtract(math, axis->end, axis->start),
                              corner_step(resize, axis, reading));
    return cell_add(math, cell_multiply(math, axis->start, last), cell_multiply(math, index, step));
}

static Cell coordinate_of(const Resize *resize, const Axis *axis, Reading reading, Cell scale,
                          Number position) {
    const Arithmetic *math = resize->math;
    Cell index = cell_exact(position), half = cell_exact(0.5);
    Cell centre = cell_divide(math, cell_exact(position + 0.5L), scale);
    switch (reading.transform) {
    case PYTORCH_HALF_PIXEL:
        return axis->to > 1 ? cell_subtract(math, centre, half) : cell_exact(0);
    case ALIGN_CORNERS:
        if (axis->to == 1)
            return axis->from == 1 ? index : cell_open(&ONE_CORNER, 0);
        return cell_multiply(math, index, corner_step(resize, axis, reading));
    case ASYMMETRIC: return cell_divide(math, index, scale);
    case CROP: return crop_coordinate(resize, axis, reading, index);
    case HALF_PIXEL_SYMMETRIC: {
        Cell covered = cell_divide(math, cell_exact(axis->to / 2), scale);
        Cell offset = cell_subtract(math, cell_exact(axis->from / 2), covered);
        // The text takes the offset from 1 - adjustment, which loses more.
        offset = cell_is(offset, 0) ? offset : cell_widen(offset, 0, axis->from * math->unit);
        return cell_subtract(math, cell_add(math, offset, centre), half);
    }
    case HALF_PIXEL_FOR_NN: return centre;
    case SHIFT_IF_SCALED: return cell_is(scale, 1) ? index : centre;
    case ANY_OVERLAP:
        // A whole scale repeats each element, as the example of Upsample shows.
        if (cell_is(axis->scale, floorl(axis->scale.low)))
            return centre;
        return cell_union(cell_divide(math, index, scale),
                          cell_divide(math, cell_exact(position + 1), scale));
    default: return cell_subtract(math, centre, half);
    }
}

typedef struct {
    Footprint footprint;
    Cell outside; // whether the extrapolation value is taken
} Place;

static Place *places_along(const Resize *resize, int index, Reading reading) {
    const Arithmetic *math = resize->math;
    const Axis *axis = &resize->axes[index];
    Cell scale = axis_set_has(reading.by_ratio, index) ? length_ratio(math, axis->to, axis->from)
                                                       : axis->scale;
    Cell stretch = resize->antialias ? cell_min(math, scale, cell_exact(1)) : cell_exact(1);
    Place *places = SCRATCH(resize->call, Place, (size_t)axis->to);
    for (size_t i = 0; i < (size_t)axis->to; i++) {
        Cell x = axis->listed ? coordinate_of(resize, axis, reading, scale, i) : cell_exact(i);
        // The oracle's own rounding must not move the nominal value off a tie or an end.
        x.nominal = (double)x.nominal;
        if (reading.transform == CROP) {
            places[i].outside = cell_max(math, cell_less(math, x, cell_exact(0)),
                                         cell_less(math, cell_exact(axis->from - 1), x));
            x = cell_is_finite(x) ? coordinate_clamp(x, 0, axis->from - 1) : x;
        }
        places[i].footprint = sampler_footprint(&resize->sampler, index, x, stretch);
    }
    return places;
}

// Besides the last rounding, a runtime may round between axes, or hold weights in fixed point.
static Cell to_integer(const Arithmetic *math, Cell value) {
    if (!cell_is_finite(value) && !value.open)
        return cell_open(&RULE_INTEGER_OVERFLOW, 0);
    if (!cell_is(value, floorl(value.low)) && !value.open)
        value = cell_under(
            &RULE_INTEGER_FRACTION,
            cell_range(rintl(value.nominal), floorl(value.low - 0.5L), ceill(value.high + 0.5L)));
    return cell_round(math, value);
}

static Cell extrapolated(const Resize *resize, const Allowed *y) {
    if (y->type == TYPE_STRING)
        return sample_opened(&TEXT_EXTRAPOLATION, y->cells[0]);
    return y->math->integer ? to_integer(y->math, resize->extrapolation)
                            : cell_round(y->math, resize->extrapolation);
}

// The first reading has no rule. It gives the nominal values, and each later one widens the sets.
static void add_reading(const Resize *resize, Allowed *y, Reading reading, const Rule *rule) {
    const Place *places[MAX_RANK];
    int rank = resize->rank;
    for (int axis = 0; axis < rank; axis++)
        places[axis] = places_along(resize, axis, reading);
    Cell beyond = extrapolated(resize, y);
    int64_t position[MAX_RANK] = {0};
    for (size_t i = 0; i < y->count; i++, position_advance(&y->shape, position)) {
        Footprint footprints[MAX_RANK];
        Cell outside = cell_exact(0);
        for (int axis = 0; axis < rank; axis++) {
            footprints[axis] = places[axis][position[axis]].footprint;
            if (reading.transform == CROP)
                outside = cell_max(resize->math, outside, places[axis][position[axis]].outside);
        }
        Cell sample = sampler_read(&resize->sampler, 0, footprints, rank);
        if (y->math->integer && resize->sampler.filter != FILTER_NEAREST)
            sample = to_integer(y->math, sample);
        sample = cell_select(outside, beyond, sample);
        allowed_put(y, i, rule ? cell_under(rule, cell_union(y->cells[i], sample)) : sample);
    }
}

static void add_scale_readings(const Resize *resize, Allowed *y, Transform transform,
                               const Rule *rule) {
    AxisSet uneven = 0, unchanged = 0;
    for (int index = 0; index < resize->rank; index++) {
        const Axis *axis = &resize->axes[index];
        uneven |= (AxisSet)!is_whole(axis) << index;
        unchanged |= (AxisSet)(!is_whole(axis) && axis->from == axis->to) << index;
    }
    // The first reading gives the nominal values. The official vectors of align_corners took a
    // fractional length up to onnx 1.22, and take the output's since.
    add_reading(resize, y, (Reading){transform, .fractional = transform != ALIGN_CORNERS}, rule);
    if (uneven && transform == ALIGN_CORNERS)
        add_reading(resize, y, (Reading){transform, .fractional = true}, &SCALE_READINGS);
    if (uneven && transform == CROP && resize->antialias)
        add_reading(resize, y, (Reading){transform}, &SCALE_READINGS);
    if (uneven)
        add_reading(resize, y, (Reading){transform, uneven}, &SCALE_READINGS);
    // A runtime that follows the given scales may still skip an axis that keeps its length.
    if (unchanged && unchanged != uneven)
        add_reading(resize, y, (Reading){transform, unchanged}, &SCALE_READINGS);
}

static void run_resize(Call *call) {
    Resize resize = {call, call_math(call, TYPE_FLOAT32)};
    read_modes(&resize);
    read_axes(&resize);
    Shape shape = read_lengths(&resize);
    Allowed *y = call_output(call, 0, call->inputs[0]->type, &shape);
    if (!y->count)
        return;
    add_scale_readings(&resize, y, resize.transform, NULL);
    if (resize.transform == HALF_PIXEL_FOR_NN)
        add_scale_readings(&resize, y, SHIFT_IF_SCALED, &UNSCALED_SHIFT);
    if (!resize.has_transform && resize.sampler.filter == FILTER_LINEAR) {
        add_scale_readings(&resize, y, HALF_PIXEL, &NO_COORDINATE_RULE);
        add_scale_readings(&resize, y, ALIGN_CORNERS, &NO_COORDINATE_RULE);
    }
}

const Operator RESIZE_OPERATORS[] = {
    {"Resize", run_resize, .variant = RESIZE},
    {"Upsample", run_resize, .variant = UPSAMPLE},
    {0},
};
