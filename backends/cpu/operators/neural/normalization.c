// Operators that scale by the statistics of a group of elements.
#include "backends/cpu/job.h"

#include <math.h>

typedef struct {
    size_t count; // of groups
    double *means, *variances;
} Moments;

// `groups` has 1 along the axes that a group spans. Uncentred, the mean counts as zero.
static bool find_moments(Job *job, const Shape *shape, const Shape *groups, bool centred,
                         Moments *moments) {
    const Tensor *x = job_input(job, 0);
    size_t count = shape_count(groups);
    *moments = (Moments){count, job_scratch(job, count, sizeof(double)),
                         job_scratch(job, count, sizeof(double))};
    if (!moments->means || !moments->variances)
        return false;
    double size = (double)x->count / (double)count;
    for (int pass = centred ? 0 : 1; pass < 2; pass++) {
        double *totals = pass ? moments->variances : moments->means;
        WALK(walk, shape, cpu_broadcast_strides(groups, shape->rank)) {
            for (size_t i = 0; i < walk.length; i++) {
                size_t group = cpu_walk_at(&walk, 0, i);
                double value = cpu_real(x, walk.start + i);
                double deviation = value - moments->means[group];
                totals[group] += pass ? deviation * deviation : value;
            }
        }
        for (size_t group = 0; group < count; group++)
            totals[group] /= size;
    }
    return true;
}

// y = (x - mean) / sqrt(variance + epsilon) * scale + bias. All the shapes broadcast to `shape`.
typedef struct {
    Shape shape, groups, scale_shape, bias_shape;
    const Tensor *scale, *bias; // the bias may be NULL
} Layout;

static void normalize(const Job *job, const Layout *layout, const Moments *moments, Tensor *y) {
    const Tensor *x = job_input(job, 0);
    double epsilon = node_float(job->node, "epsilon");
    int rank = layout->shape.rank;
    WALK(walk, &layout->shape, cpu_broadcast_strides(&layout->groups, rank),
         cpu_broadcast_strides(&layout->scale_shape, rank),
         cpu_broadcast_strides(&layout->bias_shape, rank)) {
        double factor = 0;
        for (size_t i = 0; i < walk.length; i++) {
            size_t group = cpu_walk_at(&walk, 0, i);
            if (!i || walk.step[0])
                factor = 1 / sqrt(moments->variances[group] + epsilon);
            double value = (cpu_real(x, walk.start + i) - moments->means[group]) * factor *
                           cpu_real(layout->scale, cpu_walk_at(&walk, 1, i));
            cpu_set_real(y, walk.start + i,
                         layout->bias ? value + cpu_real(layout->bias, cpu_walk_at(&walk, 2, i))
                                      : value);
        }
    }
}

static bool normalize_groups(Job *job, const Layout *layout, Tensor *y) {
    Moments moments;
    if (!y || !find_moments(job, &layout->shape, &layout->groups, true, &moments))
        return false;
    normalize(job, layout, &moments, y);
    return true;
}

typedef struct {
    const VectorKernels *vector;
    RowNorm norm;
    const float *x;
    float *y;
} RowLoop;

static void normalize_rows(const void *context, size_t from, size_t to) {
    const RowLoop *loop = context;
    for (size_t at = from * loop->norm.length; from < to; from++, at += loop->norm.length)
        loop->vector->normalize(&loop->norm, loop->x + at, loop->y + at);
}

static bool spans_a_row(const Tensor *tensor, int axes, size_t length) {
    return !tensor || (tensor->count == length && tensor->shape.rank <= axes);
}

static bool give_moments(Job *job, const Layout *layout, const Moments *moments) {
    ElementType type;
    if (!job_type(job, "stash_type", TYPE_FLOAT32, &type))
        return false;
    REQUIRE(job, type_set_has(FLOAT_TYPES, type), "stash_type must be a float");
    Tensor *means = job_output(job, 1, type, &layout->groups);
    Tensor *factors = job_output(job, 2, type, &layout->groups);
    double epsilon = node_float(job->node, "epsilon");
    for (size_t i = 0; means && factors && i < moments->count; i++) {
        cpu_set_real(means, i, moments->means[i]);
        cpu_set_real(factors, i, 1 / sqrt(moments->variances[i] + epsilon));
    }
    return means && factors;
}

static bool layer_normalization(Job *job) {
    const Tensor *x = job_input(job, 0), *scale = job_input(job, 1), *bias = job_input(job, 2);
    bool centred = node_is(job->node, "LayerNormalization");
    Layout layout = {x->shape, x->shape, scale->shape, bias ? bias->shape : SCALAR, scale, bias};
    int axis = 0, rank = x->shape.rank;
    if (!job_axis(job, job_int(job, "axis"), rank, &axis))
        return false;
    REQUIRE(job,
            cpu_broadcasts_to(&layout.scale_shape, &x->shape) &&
                cpu_broadcasts_to(&layout.bias_shape, &x->shape),
            "scale and bias must broadcast to the input");
    for (int i = axis; i < rank; i++)
        layout.groups.dims[i] = 1;
    bool alone = job->node->outputs.count == 1;
    if (!centred && !alone)
        return JOB_DECLINE(job, "its statistics are not supported");
    Tensor *y = job_output(job, 0, scale->type, &x->shape);
    if (!y || (alone && !y->count))
        return false;
    size_t length = shape_span(&x->shape, axis, rank);
    if (alone && x->type == TYPE_FLOAT32 && y->type == TYPE_FLOAT32 &&
        spans_a_row(scale, rank - axis, length) && spans_a_row(bias, rank - axis, length)) {
        RowNorm norm = {.length = length,
                        .epsilon = node_float(job->node, "epsilon"),
                        .centred = centred,
                        .scale = scale->data,
                        .bias = bias ? bias->data : NULL};
        cpu_parallel(
            job->context->threads, y->count / length, (double)length, normalize_rows,
            &(RowLoop){.vector = job->context->vector, .norm = norm, .x = x->data, .y = y->data});
        return true;
    }
    Moments moments;
    if (!find_moments(job, &x->shape, &layout.groups, centred, &moments))
        return false;
    normalize(job, &layout, &moments, y);
    return alone || give_moments(job, &layout, &moments);
}

// Sees the input as [batch, groups, channels in a group, rest].
static bool channel_layout(Job *job, int64_t groups, bool scales_groups, Layout *layout) {
    const Shape *shape = &job_input(job, 0)->shape;
    REQUIRE(job, shape->rank >= 1, "the input is a scalar");
    int64_t channels = shape->rank > 1 ? shape->dims[1] : 1;
    groups = groups ? groups : GREATER(channels, 1);
    REQUIRE(job, groups > 0 && channels % groups == 0, "the groups do not divide the channels");
    Shape scales = SHAPE(groups, scales_groups ? 1 : channels / groups, 1);
    for (size_t i = 1; i < job->node->inputs.count; i++)
        REQUIRE(job, job_input(job, i)->count == shape_count(&scales),
                "input %zu has the wrong length", i);
    *layout = (Layout){
        SHAPE(shape->dims[0], groups, channels / groups, shape_span(shape, 2, shape->rank)),
        SHAPE(shape->dims[0], groups, 1, 1),
        scales,
        scales,
        job_input(job, 1),
        job_input(job, 2)};
    return true;
}

// InstanceNormalization has no num_groups, and so a group for each channel.
static bool group_normalization(Job *job) {
    const Tensor *x = job_input(job, 0);
    Layout layout;
    bool scales_groups = node_is(job->node, "GroupNormalization") && job_version(job) < 21;
    return channel_layout(job, job_int(job, "num_groups"), scales_groups, &layout) &&
           normalize_groups(job, &layout, job_result(job, x->type, &x->shape));
}

static bool train_batch(Job *job, const Layout *layout, Tensor *y) {
    Moments moments;
    if (!find_moments(job, &layout->shape, &layout->groups, true, &moments))
        return false;
    normalize(job, layout, &moments, y);
    double momentum = node_float(job->node, "momentum");
    for (size_t which = 1; which <= 2; which++) {
        const Tensor *old = job_input(job, which + 2);
        const double *current = which == 1 ? moments.means : moments.variances;
        Tensor *running = job_output(job, which, old->type, &old->shape);
        if (!running)
            return false;
        for (size_t i = 0; i < old->count; i++)
            cpu_set_real(running, i, cpu_real(old, i) * momentum + current[i] * (1 - momentum));
    }
    return true;
}

static bool batch_normalization(Job *job) {
    const Tensor *x = job_input(job, 0);
    if (job_version(job) < 14 && job->node->outputs.count > 1)
        return JOB_DECLINE(job, "training before version 14 is not supported");
    if (job_has(job, "spatial") && !job_int(job, "spatial"))
        return JOB_DECLINE(job, "spatial=0 is not supported");
    Layout layout;
    Tensor *y =
        channel_layout(job, 0, false, &layout) ? job_output(job, 0, x->type, &x->shape) : NULL;
    if (!y)
        return false;
    layout.groups = layout.scale_shape;
    if (job_int(job, "training_mode"))
        return train_batch(job, &layout, y);
    const Tensor *means = job_converted(job, job_input(job, 3), TYPE_FLOAT64);
    const Tensor *variances = job_converted(job, job_input(job, 4), TYPE_FLOAT64);
    if (means && variances)
        normalize(job, &layout, &(Moments){means->count, means->data, variances->data}, y);
    return means && variances;
}

static bool mean_variance_normalization(Job *job) {
    double epsilon = job_has(job, "epsilon") ? node_float(job->node, "epsilon") : 1e-9;
    const Tensor *x = job_input(job, 0);
    Integers given = node_ints(job->node, "axes");
    Shape groups = given.count ? x->shape : SCALAR;
    FOR_EACH (each, given) {
        int axis = 0;
        if (!job_axis(job, *each, groups.rank, &axis))
            return false;
        groups.dims[axis] = 1;
    }
    Tensor *y = job_result(job, x->type, &x->shape);
    Moments moments;
    if (!y || !find_moments(job, &x->shape, &groups, true, &moments))
        return false;
    WALK(walk, &x->shape, cpu_broadcast_strides(&groups, x->shape.rank)) {
        for (size_t i = 0; i < walk.length; i++) {
            size_t group = cpu_walk_at(&walk, 0, i);
            cpu_set_real(y, walk.start + i,
                         (cpu_real(x, walk.start + i) - moments.means[group]) /
                             (sqrt(moments.variances[group]) + epsilon));
        }
    }
    return true;
}

static bool lp_normalization(Job *job) {
    const Tensor *x = job_input(job, 0);
    int64_t order = job_int(job, "p");
    int axis = 0;
    REQUIRE(job, order == 1 || order == 2, "p must be 1 or 2");
    if (!job_axis(job, job_int(job, "axis"), x->shape.rank, &axis))
        return false;
    Tensor *y = job_result(job, x->type, &x->shape);
    Lanes lanes = cpu_lanes(&x->shape, axis, axis + 1);
    for (size_t lane = 0; y && lane < lanes.outer * lanes.inner; lane++) {
        double norm = 0;
        for (size_t i = 0; i < lanes.length; i++) {
            double value = cpu_real(x, cpu_lane_at(lanes, lane, i));
            norm += order == 1 ? fabs(value) : value * value;
        }
        norm = order == 1 ? norm : sqrt(norm);
        for (size_t i = 0; i < lanes.length; i++) {
            size_t at = cpu_lane_at(lanes, lane, i);
            cpu_set_real(y, at, norm == 0 ? 0 : cpu_real(x, at) / norm);
        }
    }
    return y != NULL;
}

static bool local_response_normalization(Job *job) {
    const Tensor *x = job_input(job, 0);
    int64_t size = job_int(job, "size");
    REQUIRE(job, x->shape.rank >= 2 && size > 0, "it needs channels and a positive size");
    Tensor *y = job_result(job, x->type, &x->shape);
    Lanes lanes = cpu_lanes(&x->shape, 1, 2);
    if (!y || !lanes.length ||
        !job_spend(job, (double)y->count * (double)LESSER((size_t)size, lanes.length)))
        return false;
    double alpha = node_float(job->node, "alpha") / (double)size;
    double beta = node_float(job->node, "beta"), bias = node_float(job->node, "bias");
    size_t before = (size_t)(size - 1) / 2, after = (size_t)size / 2;
    for (size_t at = 0; at < y->count; at++) {
        size_t channel = at / lanes.inner % lanes.length, first = at - channel * lanes.inner;
        double squares = 0;
        for (size_t i = channel - LESSER(channel, before); i <= channel + after && i < lanes.length;
             i++)
            squares += pow(cpu_real(x, first + i * lanes.inner), 2);
        cpu_set_real(y, at, cpu_real(x, at) / pow(bias + alpha * squares, beta));
    }
    return true;
}

const CpuOperator CPU_NORMALIZATION_OPERATORS[] = {
    {"LayerNormalization", layer_normalization},
    {"RMSNormalization", layer_normalization},
    {"SimplifiedLayerNormalization", layer_normalization},
    {"GroupNormalization", group_normalization},
    {"InstanceNormalization", group_normalization},
    {"BatchNormalization", batch_normalization},
    {"MeanVarianceNormalization", mean_variance_normalization},
    {"LpNormalization", lp_normalization},
    {"LRN", local_response_normalization},
    {0},
};
