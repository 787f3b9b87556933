// Sliding windows, and the pools.
#include "backends/cpu/operators/neural/window.h"
#include "backends/cuda/operators/operators.h"

bool cuda_describe_window(Call *call, WindowKind kind, const Array *x, const Array *weights,
                          WindowWork *work) {
    Window window;
    if (!(kind == WINDOW_SPREAD ? cpu_window_find_transposed : cpu_window_find)(
            call->job, &x->shape, weights ? &weights->shape : NULL, &window))
        return false;
    if (window.input.rank > WINDOW_RANK)
        return JOB_DECLINE(call->job, "more than four spatial axes are not supported");
    int64_t groups = weights ? call_int(call, "group") : GREATER(x->shape.dims[1], 1);
    *work = (WindowWork){.kind = kind,
                         .format = format_of(x->type),
                         .counts_padding = call_int(call, "count_include_pad"),
                         .column_major = call_int(call, "storage_order"),
                         .count = (int64_t)shape_count(&call->shape),
                         .groups = groups,
                         .channels = x->shape.dims[1] / groups,
                         .filters = call->shape.dims[1] / groups};
    for (int axis = 0; axis < WINDOW_RANK; axis++) {
        bool used = axis < window.input.rank;
        work->input[axis] = used ? x->shape.dims[axis + 2] : 1;
        work->output[axis] = used ? call->shape.dims[axis + 2] : 1;
        work->kernel[axis] = used ? window.kernel.dims[axis] : 1;
        work->strides[axis] = used ? window.strides[axis] : 1;
        work->dilations[axis] = window.dilations[axis];
        work->before[axis] = window.before[axis];
        work->after[axis] = window.after[axis];
    }
    return true;
}

const Array *cuda_slide(Call *call, WindowKind kind, const Array *x, const Array *weights) {
    Gpu *gpu = call->gpu;
    WindowWork work;
    if (!cuda_describe_window(call, kind, x, weights, &work))
        return x;
    const Array *y = array_create(gpu, x->type, &call->shape);
    call->outputs[1] = call_wants(call, 1) ? array_create(gpu, TYPE_INT64, &call->shape) : NULL;
    work.x = array_data(array_settle(gpu, x));
    work.weights = weights ? array_data(array_settle(gpu, weights)) : NULL;
    work.y = array_data(y);
    work.indices = call->outputs[1] ? (int64_t *)array_data(call->outputs[1]) : NULL;
    if (work.count && gpu_is_well(gpu))
        gpu_check(gpu->device->window(&work));
    return y;
}

static const Array *pool(Call *call) {
    return call_result(
        call, cuda_slide(call, (WindowKind)call->row->variant, call_working(call, 0), NULL));
}

static const Array *norm_pool(Call *call) {
    Gpu *gpu = call->gpu;
    Number order = call_int(call, "p");
    const Array *powers =
        array_with(gpu, STEP_Pow, array_apply(gpu, STEP_Abs, call_working(call, 0), NULL), order);
    const Array *sums = node_is(call->job->node, "LpPool")
                            ? cuda_slide(call, WINDOW_SUM, powers, NULL)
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
    {"MaxPool", pool, .variant = WINDOW_MAX},
    {"AveragePool", pool, .variant = WINDOW_AVERAGE},
    {"LpPool", norm_pool},
    {"GlobalLpPool", norm_pool},
    {"GlobalMaxPool", global_pool, .variant = FOLD_MAX},
    {"GlobalAveragePool", global_pool, .variant = FOLD_SUM},
    {0},
};
