// Softmax and its kin, and the losses.
#include "backends/cpu/operators/algebra/softmax.h"

#include <math.h>

typedef struct {
    const VectorKernels *vector;
    const Tensor *x;
    Lanes lanes;
    bool logarithm;
    Tensor *y;
} SoftmaxLoop;

static void softmax_lane(const SoftmaxLoop *loop, size_t lane) {
    Lanes lanes = loop->lanes;
    size_t first = cpu_lane_at(lanes, lane, 0), end = first + lanes.length * lanes.inner;
    if (loop->x->type == TYPE_FLOAT32 && lanes.inner == 1 && !loop->logarithm) {
        loop->vector->softmax((const float *)loop->x->data + first, (float *)loop->y->data + first,
                              lanes.length);
        return;
    }
    double peak = -INFINITY, total = 0;
    for (size_t at = first; at < end; at += lanes.inner)
        peak = fmax(peak, cpu_real(loop->x, at));
    for (size_t at = first; at < end; at += lanes.inner)
        total += exp(cpu_real(loop->x, at) - peak);
    for (size_t at = first; at < end; at += lanes.inner) {
        double shifted = cpu_real(loop->x, at) - peak;
        cpu_set_real(loop->y, at, loop->logarithm ? shifted - log(total) : exp(shifted) / total);
    }
}

static void softmax_share(const void *context, size_t from, size_t to) {
    for (size_t lane = from; lane < to; lane++)
        softmax_lane(context, lane);
}

void cpu_softmax(const Job *job, const Tensor *x, Lanes lanes, bool logarithm, Tensor *y) {
    if (x->count)
        cpu_parallel(job->context->threads, lanes.outer * lanes.inner, 3 * (double)lanes.length,
                     softmax_share, &(SoftmaxLoop){job->context->vector, x, lanes, logarithm, y});
}

// Before version 13, the axis and all after it count as one.
static Tensor *begin_lanes(Job *job, Lanes *lanes) {
    const Tensor *x = job_input(job, 0);
    int axis = x->shape.rank;
    bool flattens = job_version(job) < 13;
    if (!(flattens && job_int(job, "axis") == axis) &&
        !job_axis(job, job_int(job, "axis"), x->shape.rank, &axis))
        return NULL;
    *lanes = cpu_lanes(&x->shape, axis, flattens ? x->shape.rank : axis + 1);
    return job_result(job, x->type, &x->shape);
}

static bool softmax(Job *job) {
    Lanes lanes;
    Tensor *y = begin_lanes(job, &lanes);
    if (y)
        cpu_softmax(job, job_input(job, 0), lanes, node_is(job->node, "LogSoftmax"), y);
    return y != NULL;
}

static bool hardmax(Job *job) {
    Lanes lanes;
    Tensor *y = begin_lanes(job, &lanes);
    if (!y)
        return false;
    memset(y->data, 0, y->count * type_size(y->type));
    for (size_t lane = 0; lane < lanes.outer * lanes.inner; lane++) {
        size_t best = cpu_lane_at(lanes, lane, 0);
        for (size_t i = 1; i < lanes.length; i++)
            if (cpu_compare(job_input(job, 0), cpu_lane_at(lanes, lane, i), best) > 0)
                best = cpu_lane_at(lanes, lane, i);
        cpu_set_real(y, best, 1);
    }
    return true;
}

typedef enum { LOSS_MEAN, LOSS_SUM, LOSS_NONE } LossReduction;

static Tensor *begin_loss(Job *job, int *reduction) {
    const Tensor *x = job_input(job, 0), *labels = job_input(job, 1), *weights = job_input(job, 2);
    Shape expected = SCALAR;
    for (int axis = 0; axis < x->shape.rank; axis++)
        if (axis != 1)
            expected.dims[expected.rank++] = x->shape.dims[axis];
    if (x->shape.rank < 2 || !shape_equal(&labels->shape, &expected) ||
        (weights && weights->count != (size_t)x->shape.dims[1])) {
        job_stop(job, STATUS_ERROR, "the shapes do not match");
        return NULL;
    }
    if (!job_choice(job, "reduction", "mean sum none", reduction))
        return NULL;
    return job_output(job, 0, x->type, *reduction == LOSS_NONE ? &expected : &SCALAR);
}

static bool pick_losses(Job *job, const Tensor *logs, int reduction, Tensor *y) {
    const Tensor *labels = job_input(job, 1), *weights = job_input(job, 2);
    Lanes lanes = cpu_lanes(&logs->shape, 1, 2);
    bool ignores = job_has(job, "ignore_index");
    int64_t ignored = job_int(job, "ignore_index");
    double total = 0, total_weight = 0;
    for (size_t i = 0; i < labels->count; i++) {
        Whole label = cpu_whole(labels, i);
        double loss = 0;
        if (!ignores || label != ignored) {
            REQUIRE(job, label >= 0 && label < lanes.length, "a label is out of range");
            double weight = weights ? cpu_real(weights, (size_t)label) : 1;
            loss = -cpu_real(logs, cpu_lane_at(lanes, i, (size_t)label)) * weight;
            total += loss;
            total_weight += weight;
        }
        if (reduction == LOSS_NONE)
            cpu_set_real(y, i, loss);
    }
    if (reduction != LOSS_NONE)
        cpu_set_real(y, 0, reduction == LOSS_MEAN ? total / total_weight : total);
    return true;
}

static bool negative_log_likelihood(Job *job) {
    int reduction = 0;
    Tensor *y = begin_loss(job, &reduction);
    return y && pick_losses(job, job_input(job, 0), reduction, y);
}

static bool cross_entropy(Job *job) {
    const Tensor *x = job_input(job, 0);
    int reduction = 0;
    Tensor *y = begin_loss(job, &reduction);
    Tensor *logs = y ? job_output(job, 1, x->type, &x->shape) : NULL;
    if (!logs)
        return false;
    cpu_softmax(job, x, cpu_lanes(&x->shape, 1, 2), true, logs);
    return pick_losses(job, logs, reduction, y);
}

const CpuOperator CPU_SOFTMAX_OPERATORS[] = {
    {"Softmax", softmax},
    {"LogSoftmax", softmax},
    {"Hardmax", hardmax},
    {"NegativeLogLikelihoodLoss", negative_log_likelihood},
    {"SoftmaxCrossEntropyLoss", cross_entropy},
    {0},
};
