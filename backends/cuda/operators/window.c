// Convolutions and pools.
#include "backends/cpu/operators/neural/window.h"
#include "backends/cuda/operators/operators.h"

// `weights` is NULL for a pool, and else has the type of `x`.
static const Array *slide(Call *call, WindowKind kind, const Array *x, const Array *weights) {
    Gpu *gpu = call->gpu;
    Window window;
    if (!(kind == WINDOW_SPREAD ? cpu_window_find_transposed : cpu_window_find)(
            call->job, &x->shape, weights ? &weights->shape : NULL, &window))
        return x;
    if (window.input.rank > WINDOW_RANK)
        return call_decline(call, "more than four spatial axes are not supported");
    const Array *y = array_create(gpu, x->type, &call->shape);
    call->outputs[1] = call_wants(call, 1) ? array_create(gpu, TYPE_INT64, &call->shape) : NULL;
    int64_t groups = weights ? call_int(call, "group") : GREATER(x->shape.dims[1], 1);
    WindowWork work = {kind,
                       format_of(x->type),
                       array_data(array_settle(gpu, x)),
                       weights ? array_data(array_settle(gpu, weights)) : NULL,
                       array_data(y),
                       call->outputs[1] ? (int64_t *)array_data(call->outputs[1]) : NULL,
                       call_int(call, "count_include_pad"),
                       call_int(call, "storage_order"),
                       (int64_t)shape_count(&call->shape),
                       groups,
                       x->shape.dims[1] / groups,
                       call->shape.dims[1] / groups};
    for (int axis = 0; axis < WINDOW_RANK; axis++) {
        bool used = axis < window.input.rank;
        work.input[axis] = used ? x->shape.dims[axis + 2] : 1;
        work.output[axis] = used ? call->shape.dims[axis + 2] : 1;
        work.kernel[axis] = used ? window.kernel.dims[axis] : 1;
        work.strides[axis] = used ? window.strides[axis] : 1;
        work.dilations[axis] = window.dilations[axis];
        work.before[axis] = window.before[axis];
        work.after[axis] = window.after[axis];
    }
    if (work.count && gpu_is_well(gpu))
        gpu_check(gpu->device->window(&work));
    return y;
}

// One number for the tensor, or one along an axis. NULL if it is omitted.
static const Array *along(Call *call, size_t input, int axis) {
    return call->inputs[input] ? cuda_along(call->gpu, call->inputs[input], call->shape.rank, axis)
                               : NULL;
}

static const Array *with_bias(Call *call, const Array *y, size_t input) {
    return call->inputs[input] ? array_apply(call->gpu, STEP_Add, y,
                                             array_cast(call->gpu, along(call, input, 1), y->type))
                               : y;
}

static const Array *convolve(Call *call) {
    return call_result(call, with_bias(call,
                                       slide(call, (WindowKind)call->row->variant,
                                             call_working(call, 0), call_working(call, 1)),
                                       2));
}

static const Array *convolve_bytes(Call *call, size_t weights, size_t x_zero, size_t weight_zero) {
    const Array *x = cuda_centred(call->gpu, call->inputs[0], along(call, x_zero, 1)),
                *w = cuda_centred(call->gpu, call->inputs[weights], along(call, weight_zero, 0));
    if (!shape_equal(&x->shape, &call->inputs[0]->shape) ||
        !shape_equal(&w->shape, &call->inputs[weights]->shape))
        return call_decline(call, "a zero point of this shape is not supported");
    return slide(call, WINDOW_CONVOLVE, x, w);
}

static const Array *conv_integer(Call *call) { return convolve_bytes(call, 1, 2, 3); }

static const Array *qlinear_conv(Call *call) {
    enum { X, X_SCALE, X_ZERO, W, W_SCALE, W_ZERO, Y_SCALE, Y_ZERO, BIAS };
    Gpu *gpu = call->gpu;
    const Array *steps = array_cast(
        gpu, with_bias(call, convolve_bytes(call, W, X_ZERO, W_ZERO), BIAS), TYPE_FLOAT64);
    steps =
        array_apply(gpu, STEP_Mul, steps, array_cast(gpu, along(call, X_SCALE, 1), TYPE_FLOAT64));
    steps =
        array_apply(gpu, STEP_Mul, steps, array_cast(gpu, along(call, W_SCALE, 1), TYPE_FLOAT64));
    steps =
        array_apply(gpu, STEP_Div, steps, array_cast(gpu, along(call, Y_SCALE, 1), TYPE_FLOAT64));
    return cuda_quantized(gpu, steps, along(call, Y_ZERO, 1), call->type);
}

static const Array *pool(Call *call) {
    return call_result(call,
                       slide(call, (WindowKind)call->row->variant, call_working(call, 0), NULL));
}

static const Array *norm_pool(Call *call) {
    Gpu *gpu = call->gpu;
    Number order = call_int(call, "p");
    const Array *powers =
        array_with(gpu, STEP_Pow, array_apply(gpu, STEP_Abs, call_working(call, 0), NULL), order);
    const Array *sums = node_is(call->job->node, "LpPool")
                            ? slide(call, WINDOW_SUM, powers, NULL)
                            : array_reduce(gpu, powers, ~3U, FOLD_SUM, GIVES_VALUE);
    return call_result(call,
                       array_with(gpu, STEP_Pow, array_cast(gpu, sums, TYPE_FLOAT64), 1 / order));
}

static const Array *global_pool(Call *call) {
    const Array *x = call_working(call, 0),
                *y = array_reduce(call->gpu, x, ~3U, (Fold)call->row->variant, GIVES_VALUE);
    return call_result(
        call, call->row->variant == FOLD_SUM
                  ? array_with(call->gpu, STEP_Div, y, shape_span(&x->shape, 2, x->shape.rank))
                  : y);
}

const CudaOperator CUDA_WINDOW_OPERATORS[] = {
    {"Conv", convolve, .variant = WINDOW_CONVOLVE},
    {"ConvTranspose", convolve, .variant = WINDOW_SPREAD},
    {"ConvInteger", conv_integer},
    {"QLinearConv", qlinear_conv},
    {"MaxPool", pool, .variant = WINDOW_MAX},
    {"AveragePool", pool, .variant = WINDOW_AVERAGE},
    {"LpPool", norm_pool},
    {"GlobalLpPool", norm_pool},
    {"GlobalMaxPool", global_pool, .variant = FOLD_MAX},
    {"GlobalAveragePool", global_pool, .variant = FOLD_SUM},
    {0},
};
