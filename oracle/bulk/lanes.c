// Operators that reduce or normalize the lanes of a large tensor.
#include "oracle/operators/algebra/lanes.h"
#include "oracle/bulk/bulk.h"

// Lane i holds `length` elements that lie `step` apart.
typedef struct {
    const Tensor *tensor;
    size_t count, length, step;
    double *x, *radii;
} Strips;

// The axes are [from, to).
static Strips call_bulk_lanes(Call *call, const Shape *shape, int from, int to) {
    size_t length = shape_span(shape, from, to);
    return (Strips){.tensor = call->inputs[0]->concrete,
                    .count = call->inputs[0]->count / length,
                    .length = length,
                    .step = shape_span(shape, to, shape->rank),
                    .x = SCRATCH(call, double, length),
                    .radii = SCRATCH(call, double, length)};
}

static size_t lane_start(const Strips *lanes, size_t lane) {
    return lane / lanes->step * lanes->length * lanes->step + lane % lanes->step;
}

static void lane_load(const Strips *lanes, size_t lane) {
    size_t start = lane_start(lanes, lane), run = lanes->step == 1 ? lanes->length : 1;
    for (size_t i = 0; i < lanes->length; i += run)
        numbers_load(lanes->tensor, start + i * lanes->step, run, lanes->x + i);
}

static void lane_put(const Strips *lanes, size_t lane, const Sink *sink) {
    size_t start = lane_start(lanes, lane), run = lanes->step == 1 ? lanes->length : 1;
    for (size_t i = 0; i < lanes->length; i += run)
        sink_put(sink, start + i * lanes->step, run, lanes->x + i, lanes->radii + i);
}

enum { PLAIN, LOGARITHM };

// Replaces each x by exp(x - peak), to within 4 ULP of a double. libm's exp does not vectorize.
VECTORIZED static void decay(size_t count, double peak, double *restrict x,
                             double *restrict shifts) {
    const double rounder = 0x1.8p52, ln2_high = 0x1.62e42fee00000p-1,
                 ln2_low = 0x1.a39ef35793c76p-33;
    for (size_t i = 0; i < count; i++) {
        double shift = shifts[i] = peak - x[i], moved = rounder - shift * M_LOG2E;
        double whole = moved - rounder, rest = -shift - whole * ln2_high - whole * ln2_low;
        double series = 1;
#pragma GCC unroll 13
        for (int term = 13; term > 0; term--)
            series = 1 + series * (rest * (1.0 / term));
        union {
            double real;
            uint64_t bits;
        } power = {moved};
        power.bits = (power.bits + 1023) << 52;
        x[i] = shift > 700 ? 0 : series * power.real;
    }
}

VECTORIZED static double greatest(size_t count, const double *x) {
    double most[4] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (size_t k = 0; k < 4; k++)
            most[k] = GREATER(most[k], x[i + k]);
    for (; i < count; i++)
        most[0] = GREATER(most[0], x[i]);
    return fmax(fmax(most[0], most[1]), fmax(most[2], most[3]));
}

static bool run_softmax(Call *call, const BulkOperator *row) {
    const Allowed *input = call->inputs[0];
    int rank = input->shape.rank, axis = call_axis(call, node_int(call->node, "axis"), rank);
    Strips lanes = call_bulk_lanes(call, &input->shape, axis, call->version < 13 ? rank : axis + 1);
    Sink sink = call_sink(call, 0, input->type, &input->shape);
    double *x = lanes.x, *shifts = lanes.radii, step = working_error(input->type);
    double error = 2 * input->math->functions[FUNCTION_EXP].relative + 2 * step +
                   sum_error(input->type, lanes.length);
    for (size_t lane = 0; lane < lanes.count; lane++) {
        lane_load(&lanes, lane);
        double peak = greatest(lanes.length, x), total = 0;
        decay(lanes.length, peak, x, shifts);
        for (size_t i = 0; i < lanes.length; i++)
            total += x[i];
        double inverse = 1 / total, logarithm = log(total);
        for (size_t i = 0; row->variant == PLAIN && i < lanes.length; i++) {
            x[i] *= inverse;
            lanes.radii[i] = x[i] * (error + step * shifts[i]);
        }
        for (size_t i = 0; row->variant == LOGARITHM && i < lanes.length; i++) {
            x[i] = -shifts[i] - logarithm;
            lanes.radii[i] = error + step * (2 * fabs(peak) + 2 * shifts[i] + 4 * logarithm);
        }
        lane_put(&lanes, lane, &sink);
    }
    return true;
}

typedef enum { TOTAL, MEAN, SQUARES, LENGTH, GREATEST, LEAST } Reduction;

static double reduce_lane(const Strips *lanes, Reduction reduction, double *radius) {
    double total = 0, magnitude = 0, most = -INFINITY, least = INFINITY;
    bool squares = reduction == SQUARES || reduction == LENGTH, whole = true;
    for (size_t i = 0; i < lanes->length; i++) {
        double term = squares ? lanes->x[i] * lanes->x[i] : lanes->x[i];
        total += term;
        magnitude += fabs(term);
        most = GREATER(most, term);
        least = LESSER(least, term);
        whole = whole && term == rint(term);
    }
    ElementType type = lanes->tensor->type;
    double error = sum_error(type, lanes->length + 2), count = (double)lanes->length;
    *radius = 0;
    switch (reduction) {
    case GREATEST: return isnan(magnitude) ? NAN : most;
    case LEAST: return isnan(magnitude) ? NAN : least;
    case MEAN: *radius = error * magnitude / count; return total / count;
    case LENGTH: *radius = (error + 3 * working_error(type)) * sqrt(total); return sqrt(total);
    default: *radius = whole && magnitude <= 1 / FLT_EPSILON ? 0 : error * magnitude; return total;
    }
}

static bool reduce(Call *call, Reduction reduction, AxisSet axes, bool keeps_axes) {
    const Allowed *x = call->inputs[0];
    if (!axes || !is_bulk_float(x))
        return false;
    int from = __builtin_ctz(axes), to = from + __builtin_popcount(axes);
    if (axes != axis_span(from, to))
        return false;
    Shape shape = shape_reduced(&x->shape, axes, keeps_axes);
    Sink sink = call_sink(call, 0, x->type, &shape);
    Strips lanes = call_bulk_lanes(call, &x->shape, from, to);
    for (size_t lane = 0; lane < lanes.count; lane++) {
        lane_load(&lanes, lane);
        double radius = 0, result = reduce_lane(&lanes, reduction, &radius);
        sink_put(&sink, lane, 1, &result, &radius);
    }
    return true;
}

static bool run_reduce(Call *call, const BulkOperator *row) {
    return reduce(call, (Reduction)row->variant,
                  call_reduced_axes(call, call->inputs[0]->shape.rank),
                  node_int(call->node, "keepdims"));
}

static bool run_global_pool(Call *call, const BulkOperator *row) {
    int rank = call->inputs[0]->shape.rank;
    return rank > 2 && reduce(call, (Reduction)row->variant, axis_span(2, rank), true);
}

// The lanes are the axes of `view` from `axis` on. `bias` may be NULL.
static void normalize(Call *call, const Shape *view, int axis, bool centres, const Reader *scale,
                      const Reader *bias) {
    const Allowed *input = call->inputs[0];
    Strips lanes = call_bulk_lanes(call, view, axis, view->rank);
    Sink sink = call_sink(call, 0, input->type, &input->shape);
    double *x = lanes.x, *scales = SCRATCH(call, double, lanes.length);
    double *biases = SCRATCH(call, double, lanes.length), count = (double)lanes.length;
    double epsilon = node_float(call->node, "epsilon");
    // By default even float64 is normalized in float32, and then cast back before it is scaled.
    double step = FLT_EPSILON, summing = sum_error(TYPE_FLOAT32, lanes.length + 2);
    double scaling = summing + 6 * step + 2 * (double)input->math->unit;
    for (size_t lane = 0; lane < lanes.count; lane++) {
        lane_load(&lanes, lane);
        reader_load(scale, lane * lanes.length, lanes.length, scales);
        if (bias)
            reader_load(bias, lane * lanes.length, lanes.length, biases);
        double mean = 0, magnitude = 0, variance = 0;
        for (size_t i = 0; centres && i < lanes.length; i++) {
            mean += x[i];
            magnitude += fabs(x[i]);
        }
        mean /= count;
        for (size_t i = 0; i < lanes.length; i++)
            variance += (x[i] - mean) * (x[i] - mean);
        double inverse = 1 / sqrt(variance / count + epsilon),
               shift = (summing + 2 * step) * magnitude / count;
        for (size_t i = 0; i < lanes.length; i++) {
            double factor = inverse * scales[i], scaled = (x[i] - mean) * factor;
            lanes.radii[i] = fabs(factor) * shift + fabs(scaled) * scaling + step * fabs(biases[i]);
            x[i] = scaled + biases[i];
        }
        lane_put(&lanes, lane, &sink);
    }
}

static bool run_layer_norm(Call *call, const BulkOperator *row) {
    const Allowed *x = call->inputs[0], *scale = call->inputs[1], *bias = call_input(call, 2);
    if (call->output_count > 1 || scale->type != x->type ||
        node_int(call->node, "stash_type") != TYPE_FLOAT32)
        return false;
    Reader scales = call_reader(call, scale, &scale->shape, &x->shape);
    Reader biases = bias ? call_reader(call, bias, &bias->shape, &x->shape) : (Reader){0};
    normalize(call, &x->shape, call_axis(call, node_int(call->node, "axis"), x->shape.rank),
              row->variant, &scales, bias ? &biases : NULL);
    return true;
}

static bool run_group_norm(Call *call, const BulkOperator *row) {
    const Allowed *x = call->inputs[0], *scale = call->inputs[1], *bias = call->inputs[2];
    bool grouped = row->variant;
    int64_t channels = x->shape.dims[1],
            groups = grouped ? node_int(call->node, "num_groups") : channels;
    if (x->shape.rank < 2 || groups < 1 || channels % groups ||
        (grouped && (call->version < 21 || node_int(call->node, "stash_type") != TYPE_FLOAT32)) ||
        !shape_equal(&scale->shape, &SHAPE(channels)) || !shape_equal(&bias->shape, &scale->shape))
        return false;
    Shape view = SHAPE(x->shape.dims[0], groups, channels / groups,
                       (int64_t)shape_span(&x->shape, 2, x->shape.rank));
    Shape listed = SHAPE(groups, channels / groups, 1);
    Reader scales = call_reader(call, scale, &listed, &view),
           biases = call_reader(call, bias, &listed, &view);
    normalize(call, &view, 2, true, &scales, &biases);
    return true;
}

const BulkOperator LANE_BULK[] = {
    {"Softmax", run_softmax, .variant = PLAIN},
    {"LogSoftmax", run_softmax, .variant = LOGARITHM},
    {"ReduceSum", run_reduce, .variant = TOTAL},
    {"ReduceMean", run_reduce, .variant = MEAN},
    {"ReduceSumSquare", run_reduce, .variant = SQUARES},
    {"ReduceL2", run_reduce, .variant = LENGTH},
    {"ReduceMax", run_reduce, .variant = GREATEST},
    {"ReduceMin", run_reduce, .variant = LEAST},
    {"GlobalAveragePool", run_global_pool, .variant = MEAN},
    {"GlobalMaxPool", run_global_pool, .variant = GREATEST},
    {"LayerNormalization", run_layer_norm, .variant = true},
    {"RMSNormalization", run_layer_norm, .variant = false},
    {"GroupNormalization", run_group_norm, .variant = true},
    {"InstanceNormalization", run_group_norm, .variant = false},
    {0},
};
