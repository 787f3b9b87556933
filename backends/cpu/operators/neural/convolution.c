// Convolutions, as products of the input's windows with the filters. They work with the channels
// last, where a window is a few unbroken runs, and turn any other input and result.
#include "backends/cpu/operators/algebra/bytes.h"
#include "backends/cpu/operators/conversion/quantize.h"
#include "backends/cpu/operators/neural/window.h"
#include "backends/cpu/permutation.h"

typedef struct {
    Window window;
    size_t images, groups, filters, channels; // the last two in one group
    size_t area;                              // of the kernel
    Shape result;
} Convolution;

static bool find_convolution(Job *job, const Shape *weights, const Tensor *bias,
                             Convolution *convolution) {
    Shape x = job_input(job, 0)->shape;
    x = job_has_channels_last(job) ? cpu_with_channels_first(&x) : x;
    int64_t groups = job_int(job, "group");
    if (!cpu_window_find(job, &x, weights, &convolution->window))
        return false;
    REQUIRE(job,
            groups > 0 && x.dims[1] % groups == 0 && x.dims[1] / groups == weights->dims[1] &&
                weights->dims[0] % groups == 0,
            "the channels do not match");
    REQUIRE(job, !bias || bias->count == (size_t)weights->dims[0], "the bias has the wrong length");
    convolution->images = (size_t)x.dims[0];
    convolution->groups = (size_t)groups;
    convolution->filters = (size_t)(weights->dims[0] / groups);
    convolution->channels = (size_t)weights->dims[1];
    convolution->area = shape_count(&convolution->window.kernel);
    Shape result = cpu_image_shape(x.dims[0], weights->dims[0], &convolution->window.output);
    convolution->result = job_has_channels_last(job) ? cpu_with_channels_last(&result) : result;
    return true;
}

static const Tensor *turned_input(Job *job, const Convolution *convolution, const Tensor *x) {
    if (!x || job_has_channels_last(job))
        return x;
    Tensor *turned = job_unfilled(job, x->type, &x->shape);
    if (turned)
        cpu_transpose_planes(job->context->threads, turned, x, convolution->images,
                             convolution->groups * convolution->channels,
                             shape_count(&convolution->window.input));
    return turned;
}

// Where the result is made with its channels last, before turn_result takes it to `y`.
static Tensor *unturned_result(Job *job, Tensor *y) {
    return !y || job_has_channels_last(job) ? y : job_unfilled(job, y->type, &y->shape);
}

static bool turn_result(Job *job, const Convolution *convolution, const Tensor *made, Tensor *y) {
    if (made != y)
        cpu_transpose_planes(job->context->threads, y, made, convolution->images,
                             shape_count(&convolution->window.output),
                             convolution->groups * convolution->filters);
    return true;
}

// `weights` has so many elements, or Words of them, for the channels of a group.
static const Panels *filter_panels(Job *job, const Convolution *convolution, Terms terms,
                                   const Tensor *weights, size_t channels, bool fixed) {
    Matrices matrices = {.values = weights,
                         .count = convolution->groups,
                         .columns = convolution->filters,
                         .run_count = convolution->area,
                         .run_length = channels,
                         .column_stride = channels * convolution->area,
                         .run_stride = 1,
                         .term_stride = convolution->area};
    return cpu_panels_of(job, terms, &matrices, fixed);
}

// The product has its `b` and its `c`, and gets the windows of `x` here.
static bool convolve(Job *job, const Convolution *convolution, const Tensor *x, Word filler,
                     Product product) {
    if (!x || !product.b)
        return false;
    const Window *window = &convolution->window;
    size_t channels = product.b->depth / convolution->area, place = channels * convolution->groups;
    size_t *taps = cpu_window_taps(job, window, place);
    size_t *starts = job_buffer(job, convolution->groups, sizeof *starts);
    product.a = cpu_window_pad(job, window, x->data, convolution->images,
                               place * type_size(x->type), filler);
    if (!taps || !starts ||
        !(product.a_rows = cpu_window_starts(job, window, convolution->images, place)))
        return false;
    for (size_t group = 0; group < convolution->groups; group++)
        starts[group] = group * channels;
    // The taps of a line are one run if nothing lies between them.
    int last = window->kernel.rank - 1;
    size_t joined = convolution->groups == 1 && window->dilations[last] == 1
                        ? (size_t)window->kernel.dims[last]
                        : 1;
    product.run_count = convolution->area / joined;
    for (size_t run = 0; run < product.run_count; run++)
        taps[run] = taps[run * joined];
    product.runs = taps;
    product.a_stride = place * (size_t)window->strides[last];
    product.a_starts = starts;
    product.rows = convolution->images * shape_count(&window->output);
    return cpu_product_run(job, product);
}

typedef struct {
    const VectorKernels *vector;
    Stencil stencil;
    const float *x;
    const size_t *starts;
    const Product *product;
} DepthwiseLoop;

static void depthwise_share(const void *context, size_t from, size_t to) {
    const DepthwiseLoop *loop = context;
    size_t channels = loop->stencil.channels;
    float *y = loop->product->c->data;
    for (size_t pixel = from; pixel < to; pixel++) {
        loop->vector->weigh(&loop->stencil, loop->x + loop->starts[pixel], y + pixel * channels);
        cpu_chain_apply(&loop->product->epilogue, y, y, pixel * channels, channels);
    }
}

// With one filter for each channel, the lanes of a vector run over the groups.
static bool convolve_depthwise(Job *job, const Convolution *convolution, const Tensor *x,
                               const Product *product) {
    const Window *window = &convolution->window;
    size_t channels = convolution->groups, images = convolution->images;
    const Tensor *weights = job_converted(job, job_input(job, 1), TYPE_FLOAT32);
    Tensor *by_tap = weights ? job_unfilled(job, TYPE_FLOAT32, &weights->shape) : NULL;
    if (!x || !by_tap || !product->c)
        return false;
    cpu_transpose_planes(job->context->threads, by_tap, weights, 1, channels, convolution->area);
    DepthwiseLoop loop = {
        .vector = job->context->vector,
        .stencil = {.channels = channels,
                    .area = convolution->area,
                    .taps = cpu_window_taps(job, window, channels),
                    .weights = by_tap->data,
                    .start = product->start},
        .x = cpu_window_pad(job, window, x->data, images, channels * sizeof(float), 0),
        .starts = cpu_window_starts(job, window, images, channels),
        .product = product};
    if (!loop.stencil.taps || !loop.x || !loop.starts ||
        !job_spend(job, (double)product->c->count * (double)convolution->area))
        return false;
    cpu_parallel(job->context->threads, product->c->count / channels,
                 20 + (double)weights->count / 4, depthwise_share, &loop);
    return true;
}

static bool conv(Job *job) {
    const Tensor *x = job_input(job, 0), *weights = job_input(job, 1), *bias = job_input(job, 2);
    Convolution convolution;
    if (!find_convolution(job, &weights->shape, bias, &convolution))
        return false;
    Tensor *y = job_result(job, x->type, &convolution.result);
    ElementType type = cpu_product_type(x->type);
    Tensor *wide = job_workspace(job, y, type);
    if (!wide || (bias && !(bias = job_converted(job, bias, type))))
        return false;
    Chain chain = cpu_chain_of(job, &y->shape);
    Product product = {.batches = convolution.groups,
                       .c = unturned_result(job, wide),
                       .side_by_side = true,
                       .start = bias ? bias->data : NULL};
    if (product.c == wide)
        product.epilogue = chain;
    x = turned_input(job, &convolution, job_converted(job, x, type));
    bool depthwise = type == TYPE_FLOAT32 && convolution.channels == 1 && convolution.filters == 1;
    if (!depthwise && !(product.b = job->memo))
        product.b =
            filter_panels(job, &convolution, cpu_terms_of(type), job_converted(job, weights, type),
                          convolution.channels, job_is_constant(job, 1));
    if (!(depthwise ? convolve_depthwise(job, &convolution, x, &product)
                    : convolve(job, &convolution, x, 0, product)))
        return false;
    turn_result(job, &convolution, product.c, wide);
    if (product.c != wide)
        cpu_chain_run(job, &chain, wide, wide);
    return cpu_deliver(wide, y);
}

typedef struct {
    size_t weights, x_zero, weight_zero; // inputs
    const Tensor *bias;
    Product product;
    const Tensor *words; // of the input
    Word filler;
} ByteConvolution;

// With the channels of a place joined into Words, it is the same convolution on fewer.
static bool prepare_bytes(Job *job, const Convolution *convolution, ByteConvolution *bytes) {
    const Tensor *weights = job_input(job, bytes->weights);
    const Tensor *given_zeros = job_input(job, bytes->weight_zero);
    Coded x = {turned_input(job, convolution, job_input(job, 0)),
               job_input(job, bytes->x_zero),
               {convolution->images * shape_count(&convolution->window.input) * convolution->groups,
                convolution->channels, 1}};
    REQUIRE(job, !x.zero || x.zero->count == 1, "the input must have one zero point");
    Product *product = &bytes->product;
    *product = (Product){
        .batches = convolution->groups, .b = cpu_kept_byte_panels(job, &x), .side_by_side = true};
    if (!product->b) {
        Tensor rows = *weights, zeros = given_zeros ? *given_zeros : (Tensor){0};
        rows.shape = SHAPE(weights->shape.dims[0], convolution->channels * convolution->area);
        zeros.shape = SHAPE(zeros.count, 1);
        Coded filters = {&rows, given_zeros ? &zeros : NULL, cpu_lanes(&weights->shape, 1, 2)};
        Terms terms;
        const Tensor *words = cpu_right_words(job, &x, &filters, &terms);
        product->b =
            filter_panels(job, convolution, terms, words, words ? (size_t)words->shape.dims[1] : 0,
                          job_is_constant(job, bytes->weights) &&
                              (!given_zeros || job_is_constant(job, bytes->weight_zero)));
    }
    if (!x.codes || !product->b)
        return false;
    bytes->words = cpu_left_words(job, &x, product->b->terms);
    bytes->filler = cpu_zero_word(&x, product->b->terms);
    return cpu_start_byte_sums(job, &x, bytes->bias, product);
}

static bool conv_integer(Job *job) {
    ByteConvolution bytes = {.weights = 1, .x_zero = 2, .weight_zero = 3};
    Convolution convolution;
    if (!find_convolution(job, &job_input(job, 1)->shape, NULL, &convolution))
        return false;
    Tensor *y = job_result(job, TYPE_INT32, &convolution.result);
    if (!y || !prepare_bytes(job, &convolution, &bytes))
        return false;
    bytes.product.c = unturned_result(job, y);
    return convolve(job, &convolution, bytes.words, bytes.filler, bytes.product) &&
           turn_result(job, &convolution, bytes.product.c, y);
}

// Fused, it may have a bias of real numbers.
static bool qlinear_conv(Job *job) {
    enum { X, X_SCALE, X_ZERO, W, W_SCALE, W_ZERO, Y_SCALE, Y_ZERO, BIAS };
    const Tensor *weights = job_input(job, W), *scales = job_input(job, W_SCALE);
    const Tensor *bias = job_input(job, BIAS);
    Rescaling rescaling = {.scales = scales,
                           .bias = bias && type_is_float(bias->type) ? bias : NULL};
    ByteConvolution bytes = {.weights = W,
                             .x_zero = X_ZERO,
                             .weight_zero = W_ZERO,
                             .bias = rescaling.bias ? NULL : bias};
    Convolution convolution;
    if (!find_convolution(job, &weights->shape, bias, &convolution))
        return false;
    REQUIRE(job, scales->count == 1 || scales->count == (size_t)weights->shape.dims[0],
            "the weights' scale has the wrong length");
    Tensor *y = job_result(job, job_input(job, Y_ZERO)->type, &convolution.result);
    Tensor *made = unturned_result(job, y);
    if (!made || !job_real(job, X_SCALE, &rescaling.left_scale) ||
        !job_real(job, Y_SCALE, &rescaling.y_scale) || !job_real(job, Y_ZERO, &rescaling.y_zero) ||
        !prepare_bytes(job, &convolution, &bytes))
        return false;
    Product *product = &bytes.product;
    if (!cpu_requantize_in_product(job, &rescaling, made, product))
        product->c = job_workspace(job, made, TYPE_INT32);
    if (!convolve(job, &convolution, bytes.words, bytes.filler, *product))
        return false;
    for (size_t at = 0; product->c != made && at < y->count; at++) {
        size_t filter = at % (size_t)weights->shape.dims[0];
        double value = cpu_real(product->c, at) * cpu_unit_of_sums(&rescaling, filter);
        value += rescaling.bias ? cpu_real(rescaling.bias, filter) : 0;
        cpu_set_quantized(made, at, value / rescaling.y_scale, rescaling.y_zero);
    }
    return turn_result(job, &convolution, made, y);
}

const CpuOperator CPU_CONVOLUTION_OPERATORS[] = {
    {"Conv", conv},
    {"ConvInteger", conv_integer},
    {"QLinearConv", qlinear_conv},
    {0},
};
