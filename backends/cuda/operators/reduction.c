// Reductions, running totals, and Softmax with its kin.
#include "backends/cuda/operators/operators.h"

#include <math.h>

typedef enum {
    SUM,
    PRODUCT,
    GREATEST,
    LEAST,
    MEAN,
    MAGNITUDES,
    SQUARES,
    NORM,
    LOG_SUM,
    LOG_SUM_EXP
} Reduction;

static const Array *log_sum_exp(Gpu *gpu, const Array *x, uint32_t axes) {
    const Array *peak = array_reduce(gpu, x, axes, FOLD_MAX, GIVES_VALUE);
    const Array *finite =
        array_with(gpu, STEP_Less, array_apply(gpu, STEP_Abs, peak, NULL), INFINITY);
    peak = array_settle(gpu, array_select(gpu, finite, peak, array_literal(gpu, x->type, 0)));
    const Array *total =
        array_reduce(gpu, array_apply(gpu, STEP_Exp, array_apply(gpu, STEP_Sub, x, peak), NULL),
                     axes, FOLD_SUM, GIVES_VALUE);
    return array_apply(gpu, STEP_Add, array_apply(gpu, STEP_Log, total, NULL), peak);
}

static const Array *reduce(Call *call) {
    Gpu *gpu = call->gpu;
    Reduction kind = (Reduction)call->row->variant;
    const Array *x = call_working(call, 0);
    Integers given;
    if (!job_integers(call->job, "axes", 1, &given))
        return NULL;
    uint32_t axes = given.count || call_int(call, "noop_with_empty_axes") ? 0 : ~0U;
    FOR_EACH (axis, given)
        axes |= 1U << from_front(*axis, x->shape.rank);
    if (!type_is_float(x->type) && (kind == MEAN || kind >= NORM))
        return call_decline(call, "integers are not supported");
    if (kind == LOG_SUM_EXP)
        return call_result(call, log_sum_exp(gpu, x, axes));
    const Array *terms = kind == MAGNITUDES                ? array_apply(gpu, STEP_Abs, x, NULL)
                         : kind == SQUARES || kind == NORM ? array_apply(gpu, STEP_Mul, x, x)
                                                           : x;
    const Array *total = array_reduce(gpu, terms, axes,
                                      kind == PRODUCT    ? FOLD_PRODUCT
                                      : kind == GREATEST ? FOLD_MAX
                                      : kind == LEAST    ? FOLD_MIN
                                                         : FOLD_SUM,
                                      GIVES_VALUE);
    if (kind == MEAN)
        total = array_with(gpu, STEP_Div, total,
                           (Number)shape_count(&x->shape) / shape_count(&total->shape));
    return call_result(call,
                       kind == NORM || kind == LOG_SUM
                           ? array_apply(gpu, kind == NORM ? STEP_Sqrt : STEP_Log, total, NULL)
                           : total);
}

static const Array *find_extreme(Call *call) {
    const Array *x = call->inputs[0];
    return call_result(
        call,
        array_reduce(call->gpu, x, 1U << from_front(call_int(call, "axis"), x->shape.rank),
                     (Fold)call->row->variant,
                     call_int(call, "select_last_index") ? GIVES_LAST_INDEX : GIVES_FIRST_INDEX));
}

static const Array *accumulate(Call *call) {
    Gpu *gpu = call->gpu;
    int64_t given = 0;
    int axis = 0;
    if (!job_integer(call->job, 1, &given) || !job_axis(call->job, given, call->shape.rank, &axis))
        return NULL;
    const Array *x = array_settle(gpu, call_working(call, 0)),
                *y = array_create(gpu, x->type, &x->shape);
    Lanes lanes = cpu_lanes(&x->shape, axis, axis + 1);
    LaneWork work = {format_of(x->type),
                     (Fold)call->row->variant,
                     array_data(x),
                     NULL,
                     array_data(y),
                     (int64_t)lanes.outer,
                     (int64_t)lanes.length,
                     (int64_t)lanes.inner,
                     call_int(call, "exclusive"),
                     call_int(call, "reverse")};
    if (gpu_is_well(gpu))
        gpu_check(gpu->device->lanes(&work));
    return call_result(call, y);
}

// As [outer, lane, inner]. Before version 13, the axis and all after it count as one.
static const Array *in_lanes(Call *call) {
    int axis = from_front(call_int(call, "axis"), call->shape.rank);
    Lanes lanes =
        cpu_lanes(&call->shape, axis, job_version(call->job) < 13 ? call->shape.rank : axis + 1);
    return array_reshape(call->gpu, call_working(call, 0),
                         &SHAPE(lanes.outer, lanes.length, lanes.inner));
}

static const Array *softmax(Call *call) {
    Gpu *gpu = call->gpu;
    const Array *x = in_lanes(call),
                *shifted = array_apply(gpu, STEP_Sub, x,
                                       array_reduce(gpu, x, 1U << 1, FOLD_MAX, GIVES_VALUE));
    const Array *terms = array_apply(gpu, STEP_Exp, shifted, NULL),
                *total = array_reduce(gpu, terms, 1U << 1, FOLD_SUM, GIVES_VALUE);
    return call_result(
        call, node_is(call->job->node, "Softmax")
                  ? array_apply(gpu, STEP_Div, terms, total)
                  : array_apply(gpu, STEP_Sub, shifted, array_apply(gpu, STEP_Log, total, NULL)));
}

static const Array *hardmax(Call *call) {
    const Array *x = in_lanes(call),
                *best = array_reduce(call->gpu, x, 1U << 1, FOLD_MAX, GIVES_FIRST_INDEX);
    return call_result(call, array_apply(call->gpu, STEP_Equal, best,
                                         cuda_count_along(call->gpu, 3, 1, x->shape.dims[1])));
}

#define REDUCTION(op, kind) \
    { op, reduce, FROM_INPUT(1), kind }

const CudaOperator CUDA_REDUCTION_OPERATORS[] = {
    REDUCTION("ReduceSum", SUM),
    REDUCTION("ReduceProd", PRODUCT),
    REDUCTION("ReduceMax", GREATEST),
    REDUCTION("ReduceMin", LEAST),
    REDUCTION("ReduceMean", MEAN),
    REDUCTION("ReduceL1", MAGNITUDES),
    REDUCTION("ReduceSumSquare", SQUARES),
    REDUCTION("ReduceL2", NORM),
    REDUCTION("ReduceLogSum", LOG_SUM),
    REDUCTION("ReduceLogSumExp", LOG_SUM_EXP),
    {"ArgMax", find_extreme, .variant = FOLD_MAX},
    {"ArgMin", find_extreme, .variant = FOLD_MIN},
    {"CumSum", accumulate, FROM_INPUT(1), FOLD_SUM},
    {"CumProd", accumulate, FROM_INPUT(1), FOLD_PRODUCT},
    {"Softmax", softmax},
    {"LogSoftmax", softmax},
    {"Hardmax", hardmax},
    {0},
};
