// ConvTranspose. One product gives what each place of the input adds at each tap, and then those
// parts are added up in the result. Both work with the channels last.
#include "backends/cpu/operators/algebra/product.h"
#include "backends/cpu/operators/neural/window.h"
#include "backends/cpu/permutation.h"

typedef struct {
    Window window;                            // whose input is the result
    size_t images, groups, channels, filters; // the last two in one group
    size_t area, places, result_places;
} Deconvolution;

// The parts are [image, place, tap, group, filter].
static const Tensor *find_parts(Job *job, const Deconvolution *work, ElementType type) {
    const Tensor *x = job_converted(job, job_input(job, 0), type);
    size_t batches = work->area * work->groups, width = work->groups * work->channels;
    Tensor *turned = x && !job_has_channels_last(job) ? job_unfilled(job, type, &x->shape) : NULL;
    if (turned)
        cpu_transpose_planes(job->context->threads, turned, x, work->images, width, work->places);
    x = job_has_channels_last(job) ? x : turned;
    size_t *starts = job_buffer(job, 2 * batches, sizeof *starts);
    Tensor *parts =
        job_unfilled(job, type, &SHAPE(work->images * work->places, batches, work->filters));
    if (!x || !starts || !parts)
        return NULL;
    for (size_t i = 0; i < batches; i++) {
        starts[i] = i % work->groups * work->channels;
        starts[batches + i] = starts[i] * work->filters * work->area + i / work->groups;
    }
    Product product = {.batches = batches,
                       .rows = work->images * work->places,
                       .a = x->data,
                       .a_stride = width,
                       .a_starts = starts,
                       .b = job->memo,
                       .c = parts,
                       .side_by_side = true};
    if (!product.b)
        product.b = cpu_panels_of(job, cpu_terms_of(type),
                                  &(Matrices){.values = job_converted(job, job_input(job, 1), type),
                                              .count = batches,
                                              .columns = work->filters,
                                              .run_count = 1,
                                              .run_length = work->channels,
                                              .starts = starts + batches,
                                              .column_stride = work->area,
                                              .term_stride = work->filters * work->area},
                                  job_is_constant(job, 1));
    return cpu_product_run(job, product) ? parts : NULL;
}

typedef struct {
    const Deconvolution *work;
    const VectorKernels *vector;
    const Tensor *parts, *bias; // the bias may be NULL, and the parts if the input is empty
    const size_t *starts, *taps;
    const int64_t *sources;
    size_t slices; // of each image, so that no two threads add to one place
    Tensor *sums;
} AddLoop;

static void add_part(const AddLoop *loop, size_t to, size_t from, size_t count) {
    if (loop->sums->type == TYPE_FLOAT32) {
        float *sums = (float *)loop->sums->data + to;
        loop->vector->map[VECTOR_Add](
            (Operand){sums}, (Operand){(const float *)loop->parts->data + from}, sums, count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        cpu_set_real(loop->sums, to + i,
                     cpu_real(loop->sums, to + i) + cpu_real(loop->parts, from + i));
}

static void add_slice(const AddLoop *loop, size_t image, size_t first, size_t end) {
    const Deconvolution *work = loop->work;
    size_t width = work->groups * work->filters, corner = image * work->result_places;
    size_t size = width * type_size(loop->sums->type);
    for (size_t place = corner + first; place < corner + end; place++)
        if (loop->bias)
            cpu_move(loop->sums, place * width, loop->bias, 0, width);
        else
            memset((char *)loop->sums->data + place * size, 0, size);
    for (size_t place = 0; loop->parts && place < work->places; place++) {
        for (size_t tap = 0; tap < work->area; tap++) {
            int64_t target = loop->sources[loop->starts[place] + loop->taps[tap]];
            if (target >= (int64_t)first && target < (int64_t)end)
                add_part(loop, (corner + (size_t)target) * width,
                         ((image * work->places + place) * work->area + tap) * width, width);
        }
    }
}

static void add_share(const void *context, size_t from, size_t to) {
    const AddLoop *loop = context;
    size_t places = loop->work->result_places;
    for (size_t i = from; i < to; i++)
        add_slice(loop, i / loop->slices, places * (i % loop->slices) / loop->slices,
                  places * (i % loop->slices + 1) / loop->slices);
}

static bool deconvolve(Job *job, const Deconvolution *work, Tensor *y) {
    Threads *threads = job->context->threads;
    AddLoop loop = {.work = work,
                    .vector = job->context->vector,
                    .bias = job_converted(job, job_input(job, 2), y->type),
                    .slices = cpu_threads_count(threads),
                    .sums = job_has_channels_last(job) ? y : job_unfilled(job, y->type, &y->shape)};
    if (!loop.sums || (job_input(job, 2) && !loop.bias))
        return false;
    if (job_input(job, 0)->count && !((loop.parts = find_parts(job, work, y->type)) &&
                                      (loop.starts = cpu_window_starts(job, &work->window, 1, 1)) &&
                                      (loop.taps = cpu_window_taps(job, &work->window, 1)) &&
                                      (loop.sources = cpu_window_sources(job, &work->window))))
        return false;
    size_t items = work->images * loop.slices;
    cpu_parallel(threads, items, (double)y->count / (double)items, add_share, &loop);
    if (loop.sums != y)
        cpu_transpose_planes(threads, y, loop.sums, work->images, work->result_places,
                             work->groups * work->filters);
    return true;
}

static bool conv_transpose(Job *job) {
    const Tensor *x = job_input(job, 0), *weights = job_input(job, 1), *bias = job_input(job, 2);
    int64_t groups = job_int(job, "group"), filters = 0;
    Shape from = job_has_channels_last(job) ? cpu_with_channels_first(&x->shape) : x->shape;
    Window window;
    if (!cpu_window_find_transposed(job, &from, &weights->shape, &window))
        return false;
    REQUIRE(job,
            groups > 0 && from.dims[1] == weights->shape.dims[0] && from.dims[1] % groups == 0 &&
                checked_multiply(weights->shape.dims[1], groups, &filters) &&
                (!bias || bias->count == (size_t)filters),
            "the channels do not match");
    Shape shape = cpu_image_shape(from.dims[0], filters, &window.input);
    shape = job_has_channels_last(job) ? cpu_with_channels_last(&shape) : shape;
    Tensor *y = job_result(job, x->type, &shape);
    Tensor *wide = job_workspace(job, y, cpu_product_type(x->type));
    Deconvolution work = {.window = window,
                          .images = (size_t)from.dims[0],
                          .groups = (size_t)groups,
                          .channels = (size_t)(from.dims[1] / groups),
                          .filters = (size_t)weights->shape.dims[1],
                          .area = shape_count(&window.kernel),
                          .places = shape_count(&window.output),
                          .result_places = shape_count(&window.input)};
    return wide && deconvolve(job, &work, wide) && cpu_deliver(wide, y);
}

const CpuOperator CPU_DECONVOLUTION_OPERATORS[] = {{"ConvTranspose", conv_transpose}, {0}};
