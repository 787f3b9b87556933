// Convolutions, as products of the weights with the windows of the input.
#include "backends/cpu/operators/algebra/product.h"
#include "backends/cpu/operators/conversion/quantize.h"
#include "backends/cpu/operators/neural/window.h"

typedef struct {
    Window window;
    size_t groups, filters, channels; // the last two in one group
    Shape result;
} Convolution;

static bool find_convolution(Job *job, const Shape *x, const Shape *weights, const Tensor *bias,
                             Convolution *convolution) {
    int64_t groups = job_int(job, "group");
    if (!cpu_window_find(job, x, weights, &convolution->window))
        return false;
    REQUIRE(job,
            groups > 0 && x->dims[1] % groups == 0 && x->dims[1] / groups == weights->dims[1] &&
                weights->dims[0] % groups == 0,
            "the channels do not match");
    REQUIRE(job, !bias || bias->count == (size_t)weights->dims[0], "the bias has the wrong length");
    convolution->groups = (size_t)groups;
    convolution->filters = (size_t)(weights->dims[0] / groups);
    convolution->channels = (size_t)weights->dims[1];
    convolution->result =
        cpu_image_shape(x->dims[0], weights->dims[0], &convolution->window.output);
    return true;
}

// The product has its tensors, with `b` not yet padded, and gets the rest here.
static bool convolve(Job *job, const Convolution *convolution, Product *product) {
    const Window *window = &convolution->window;
    size_t area = shape_count(&window->kernel), plane = shape_count(&window->padded);
    product->batches = (size_t)convolution->result.dims[0] * convolution->groups;
    product->rows = convolution->filters;
    product->depth = convolution->channels * area;
    product->columns = shape_count(&window->output);
    product->b = cpu_window_pad(job, window, product->b, 0);
    const size_t *taps = cpu_window_taps(job, window);
    if (!product->a || !product->b || !product->c || !taps || !cpu_product_prepare(job, product))
        return false;
    for (size_t i = 0; i < product->batches; i++) {
        product->a_starts[i] = i % convolution->groups * product->rows * product->depth;
        product->b_starts[i] = i * convolution->channels * plane;
    }
    for (size_t channel = 0; channel < convolution->channels; channel++)
        for (size_t tap = 0; tap < area; tap++)
            product->b_rows[channel * area + tap] = channel * plane + taps[tap];
    cpu_window_starts(window, product->b_columns);
    return cpu_product_run(job, product);
}

static bool conv(Job *job) {
    const Tensor *x = job_input(job, 0), *weights = job_input(job, 1), *bias = job_input(job, 2);
    Convolution convolution;
    if (!find_convolution(job, &x->shape, &weights->shape, bias, &convolution))
        return false;
    Tensor *y = job_result(job, x->type, &convolution.result);
    ElementType type = cpu_product_type(x->type);
    if (!y || (bias && !(bias = job_converted(job, bias, type))))
        return false;
    Product product = {.a = job_converted(job, weights, type),
                       .b = job_converted(job, x, type),
                       .bias = bias,
                       .c = cpu_workspace(job, y, type),
                       .epilogue = cpu_chain_of(job, &y->shape)};
    if (!convolve(job, &convolution, &product))
        return false;
    cpu_deliver(product.c, y);
    return true;
}

// With neighbouring channels paired, it is the same convolution on half as many.
static bool convolve_bytes(Job *job, Convolution convolution, const Tensor *weights,
                           const Tensor *x_zero, const Tensor *weight_zero, Product *product) {
    const Tensor *x = job_input(job, 0);
    const Window *window = &convolution.window;
    Tensor x_zeros = x_zero ? *x_zero : (Tensor){0};
    Tensor weight_zeros = weight_zero ? *weight_zero : (Tensor){0};
    REQUIRE(job, !x_zero || x_zero->count == 1, "the input must have one zero point");
    x_zeros.shape = SCALAR;
    weight_zeros.shape = SHAPE(weight_zeros.count, 1);
    Tensor rows = *weights;
    rows.shape = SHAPE(weights->shape.dims[0], shape_span(&weights->shape, 1, weights->shape.rank));
    product->a = cpu_pair_up(job, &rows, weight_zero ? &weight_zeros : NULL,
                             cpu_lanes(&weights->shape, 1, 2));
    Lanes lanes = {(size_t)x->shape.dims[0] * convolution.groups, convolution.channels,
                   shape_count(&window->input)};
    Tensor *image = cpu_pair_up(job, x, x_zero ? &x_zeros : NULL, lanes);
    convolution.channels = (convolution.channels + 1) / 2;
    if (image)
        image->shape =
            cpu_image_shape((int64_t)lanes.outer, (int64_t)convolution.channels, &window->input);
    product->b = image;
    return convolve(job, &convolution, product);
}

static bool conv_integer(Job *job) {
    const Tensor *weights = job_input(job, 1);
    Convolution convolution;
    if (!find_convolution(job, &job_input(job, 0)->shape, &weights->shape, NULL, &convolution))
        return false;
    Product product = {.c = job_result(job, TYPE_INT32, &convolution.result)};
    return product.c && convolve_bytes(job, convolution, weights, job_input(job, 2),
                                       job_input(job, 3), &product);
}

static bool qlinear_conv(Job *job) {
    enum { X, X_SCALE, X_ZERO, W, W_SCALE, W_ZERO, Y_SCALE, Y_ZERO, BIAS };
    const Tensor *weights = job_input(job, W), *scales = job_input(job, W_SCALE);
    Convolution convolution;
    Product product = {.bias = job_input(job, BIAS)};
    if (!find_convolution(job, &job_input(job, X)->shape, &weights->shape, product.bias,
                          &convolution))
        return false;
    REQUIRE(job, scales->count == 1 || scales->count == (size_t)weights->shape.dims[0],
            "the weights' scale has the wrong length");
    Tensor *y = job_result(job, job_input(job, Y_ZERO)->type, &convolution.result);
    double x_scale = 0, y_scale = 0, zero = 0;
    if (!y || !job_real(job, X_SCALE, &x_scale) || !job_real(job, Y_SCALE, &y_scale) ||
        !job_real(job, Y_ZERO, &zero) || !(product.c = job_temporary(job, TYPE_INT32, &y->shape)) ||
        !convolve_bytes(job, convolution, weights, job_input(job, X_ZERO), job_input(job, W_ZERO),
                        &product))
        return false;
    const int32_t *sums = product.c->data;
    for (size_t line = 0, at = 0; at < y->count; line++) {
        double scale = x_scale * cpu_real(scales, line % scales->count);
        for (size_t end = at + product.columns; at < end; at++)
            cpu_set_quantized(y, at, sums[at] * scale / y_scale, zero);
    }
    return true;
}

// Each input element adds its multiple of the kernel to the output.
static bool spread(Job *job, const Window *window, size_t groups, Tensor *sums) {
    const Tensor *x = job_input(job, 0), *weights = job_input(job, 1);
    size_t count = shape_count(&window->output), area = shape_count(&window->kernel);
    size_t channels = (size_t)x->shape.dims[1], filters = (size_t)weights->shape.dims[1];
    size_t *starts = job_scratch(job, count, sizeof *starts), *taps = cpu_window_taps(job, window);
    const int64_t *sources = cpu_window_sources(job, window);
    if (!starts || !taps || !sources ||
        !job_spend(job, (double)x->count * (double)(filters * area)))
        return false;
    cpu_window_starts(window, starts);
    size_t plane = shape_count(&window->input);
    for (size_t at = 0; at < x->count; at++) {
        size_t line = at / count, group = line / (channels / groups);
        for (size_t filter = 0; filter < filters; filter++) {
            double *target = (double *)sums->data + (group * filters + filter) * plane;
            size_t kernel = (line % channels * filters + filter) * area;
            for (size_t tap = 0; tap < area; tap++) {
                int64_t place = sources[starts[at % count] + taps[tap]];
                if (place >= 0)
                    target[place] += cpu_real(x, at) * cpu_real(weights, kernel + tap);
            }
        }
    }
    return true;
}

static bool conv_transpose(Job *job) {
    const Tensor *x = job_input(job, 0), *weights = job_input(job, 1), *bias = job_input(job, 2);
    int64_t groups = job_int(job, "group"), filters = 0;
    Window window;
    if (!cpu_window_find_transposed(job, &x->shape, &weights->shape, &window))
        return false;
    REQUIRE(job,
            groups > 0 && x->shape.dims[1] == weights->shape.dims[0] &&
                x->shape.dims[1] % groups == 0 &&
                checked_multiply(weights->shape.dims[1], groups, &filters) &&
                (!bias || bias->count == (size_t)filters),
            "the channels do not match");
    Shape shape = cpu_image_shape(x->shape.dims[0], filters, &window.input);
    Tensor *y = job_result(job, x->type, &shape);
    Tensor *sums = y ? job_temporary(job, TYPE_FLOAT64, &shape) : NULL;
    if (!sums || (x->count && !spread(job, &window, (size_t)groups, sums)))
        return false;
    size_t plane = shape_count(&window.input);
    for (size_t i = 0; i < y->count; i++)
        cpu_set_real(y, i,
                     cpu_real(sums, i) + (bias ? cpu_real(bias, i / plane % bias->count) : 0));
    return true;
}

const CpuOperator CPU_CONVOLUTION_OPERATORS[] = {
    {"Conv", conv},
    {"FusedConv", conv, .own = true},
    {"ConvInteger", conv_integer},
    {"QLinearConv", qlinear_conv},
    {"ConvTranspose", conv_transpose},
    {0},
};
