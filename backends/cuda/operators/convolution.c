// Convolutions. Most are products whose rows are the places of the result, and whose depth is the
// channels of each tap. The kernel gathers those from the image, which has its channels last.
#include "backends/cuda/operators/operators.h"

// Zero points and the bias may be NULL.
typedef struct {
    const Array *x, *weights, *bias, *x_zero, *weight_zero;
    uint32_t weight_inputs; // a bit for each input that the weights and the bias come from
} Operands;

// Axis `from` goes to the place `to`, and the others keep their order.
static const Array *moved_axis(Gpu *gpu, const Array *x, int from, int to) {
    int order[MAX_RANK];
    for (int axis = 0, other = 0; axis < x->shape.rank; axis++) {
        other += other == from;
        order[axis] = axis == to ? from : other++;
    }
    return array_permute(gpu, x, order);
}

// As [groups, batch, places..., channels], without the first axis if there is one group.
static const Array *channels_last(Gpu *gpu, const Array *x, int64_t groups) {
    if (groups == 1)
        return moved_axis(gpu, x, 1, x->shape.rank - 1);
    const int64_t *dims = x->shape.dims;
    Shape split = SHAPE(dims[0], groups, dims[1] / groups, shape_span(&x->shape, 2, x->shape.rank));
    return array_permute(gpu, array_reshape(gpu, x, &split), (int[]){1, 0, 3, 2});
}

// Undoes that, for the result as [groups, rows, filters].
static const Array *channels_second(Call *call, const Array *y) {
    Gpu *gpu = call->gpu;
    Shape shape = call->shape;
    int64_t groups = y->shape.dims[0], filters = y->shape.dims[2];
    int last = shape.rank - 1;
    if (groups > 1) {
        Shape split = SHAPE(groups, shape.dims[0], shape_span(&shape, 2, shape.rank), filters);
        return array_reshape(
            gpu, array_permute(gpu, array_reshape(gpu, y, &split), (int[]){1, 0, 3, 2}), &shape);
    }
    for (int axis = 1; axis <= last; axis++)
        shape.dims[axis] = axis == last ? filters : shape.dims[axis + 1];
    return moved_axis(gpu, array_reshape(gpu, y, &shape), last, 1);
}

// NULL if each row reads the line of its own place.
static const Array *sources_of(Call *call, WindowWork window, const CudaProduct *product) {
    Gpu *gpu = call->gpu;
    ProductMemo *memo = call_memo(call, 0);
    bool own = product->taps == 1;
    for (int axis = 0; axis < WINDOW_RANK; axis++)
        own &= window.strides[axis] == 1 && window.input[axis] == window.output[axis] &&
               !window.before[axis];
    if (own)
        return NULL;
    if (memo && memo->sources)
        return memo->sources;
    const Array *sources = array_create(gpu, TYPE_INT32, &SHAPE(product->taps, product->rows));
    window.count = product->rows;
    if (gpu_is_well(gpu))
        gpu_check(gpu->device->taps(&(TapWork){window, (int32_t *)array_data(sources)}));
    return array_remember(gpu, memo ? &memo->sources : NULL, sources);
}

static bool has_count(const Array *x, int64_t count) {
    return !x || (int64_t)shape_count(&x->shape) == count;
}

// NULL if it does not suit them.
static const Array *convolve_in_tiles(Call *call, Operands given) {
    Gpu *gpu = call->gpu;
    const Shape *kernels = &given.weights->shape;
    WindowWork window;
    if (!cuda_describe_window(call, WINDOW_CONVOLVE, given.x, given.weights, &window))
        return NULL;
    CudaProduct product = {.bias = given.bias,
                           .batches = window.groups,
                           .rows = window.count / kernels->dims[0],
                           .columns = window.filters,
                           .taps = (int64_t)shape_span(kernels, 2, kernels->rank),
                           .depth = window.channels,
                           .may_narrow = true,
                           .memo = call_memo(call, given.weight_inputs)};
    bool one_zero = has_count(given.weight_zero, 1);
    if (!cuda_product_suits_tiles(&product, given.x->type) || !has_count(given.x_zero, 1) ||
        !has_count(given.bias, kernels->dims[0]) || shape_count(&given.x->shape) > INT32_MAX ||
        !(one_zero || has_count(given.weight_zero, kernels->dims[0])))
        return NULL;
    product.a = channels_last(gpu, given.x, window.groups);
    product.b = moved_axis(gpu, given.weights, 1, kernels->rank - 1);
    product.sources = sources_of(call, window, &product);
    product.shape = SHAPE(product.batches, product.rows, product.columns);
    if (given.x_zero)
        product.a_zero = array_reshape(gpu, given.x_zero, &SCALAR);
    if (given.weight_zero)
        product.b_zero = array_reshape(
            gpu, given.weight_zero, one_zero ? &SCALAR : &SHAPE(window.groups, 1, window.filters));
    return channels_second(call, cuda_product_run(gpu, &product));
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
    WindowKind kind = (WindowKind)call->row->variant;
    Operands given = {.x = call->inputs[0],
                      .weights = call->inputs[1],
                      .bias = call->inputs[2],
                      .weight_inputs = FROM_INPUT(1)};
    const Array *y = kind == WINDOW_CONVOLVE ? convolve_in_tiles(call, given) : NULL;
    if (!y)
        y = with_bias(call, cuda_slide(call, kind, call_working(call, 0), call_working(call, 1)),
                      2);
    return call_result(call, y);
}

static const Array *convolve_bytes(Call *call, size_t weights, size_t x_zero, size_t weight_zero) {
    const Array *tiled =
        convolve_in_tiles(call, (Operands){.x = call->inputs[0],
                                           .weights = call->inputs[weights],
                                           .x_zero = call->inputs[x_zero],
                                           .weight_zero = call->inputs[weight_zero],
                                           .weight_inputs = 1U << weights});
    if (tiled)
        return tiled;
    const Array *x = cuda_centred(call->gpu, call->inputs[0], along(call, x_zero, 1)),
                *w = cuda_centred(call->gpu, call->inputs[weights], along(call, weight_zero, 0));
    if (!shape_equal(&x->shape, &call->inputs[0]->shape) ||
        !shape_equal(&w->shape, &call->inputs[weights]->shape))
        return call_decline(call, "a zero point of this shape is not supported");
    return cuda_slide(call, WINDOW_CONVOLVE, x, w);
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

const CudaOperator CUDA_CONVOLUTION_OPERATORS[] = {
    {"Conv", convolve, .variant = WINDOW_CONVOLVE},
    {"ConvTranspose", convolve, .variant = WINDOW_SPREAD},
    {"ConvInteger", conv_integer},
    {"QLinearConv", qlinear_conv},
    {0},
};
