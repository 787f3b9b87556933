// Pools over sliding windows, and over whole planes.
#include "backends/cpu/operators/neural/window.h"

#include <math.h>

typedef enum { POOL_MAX, POOL_AVERAGE, POOL_NORM } PoolKind;

typedef struct {
    PoolKind kind;
    Window window;
    const Tensor *x;
    Tensor *y, *indices;
    size_t *starts, *taps, area;
    const int64_t *sources;
    bool counts_padding, column_major;
    double order;
} Pooling;

static size_t column_major_place(const Shape *shape, size_t place) {
    size_t turned = 0;
    for (int axis = shape->rank; axis-- > 0; place /= (size_t)shape->dims[axis])
        turned = turned * (size_t)shape->dims[axis] + place % (size_t)shape->dims[axis];
    return turned;
}

static void pool_greatest(const Pooling *pooling, size_t plane, const int64_t *sources, size_t at) {
    double peak = -INFINITY;
    int64_t best = -1;
    for (size_t tap = 0; tap < pooling->area; tap++) {
        int64_t place = sources[pooling->taps[tap]];
        if (place < 0)
            continue;
        double value = cpu_real(pooling->x, plane + (size_t)place);
        bool better = best < 0 || value > peak;
        best = better ? place : best;
        peak = better ? value : peak;
    }
    cpu_set_real(pooling->y, at, peak);
    if (!pooling->indices)
        return;
    size_t place = (size_t)best;
    if (best >= 0 && pooling->column_major)
        place = column_major_place(&pooling->window.input, place);
    cpu_set_whole(pooling->indices, at, plane + place);
}

static void pool_total(const Pooling *pooling, size_t plane, const int64_t *sources, size_t at) {
    double total = 0, count = 0;
    for (size_t tap = 0; tap < pooling->area; tap++) {
        int64_t place = sources[pooling->taps[tap]];
        count += place >= 0 || (place == IN_PADDING && pooling->counts_padding);
        if (place < 0)
            continue;
        double value = cpu_real(pooling->x, plane + (size_t)place);
        total += pooling->kind == POOL_NORM ? pow(fabs(value), pooling->order) : value;
    }
    cpu_set_real(pooling->y, at,
                 pooling->kind == POOL_NORM ? pow(total, 1 / pooling->order) : total / count);
}

typedef struct {
    const VectorKernels *vector;
    const char *x;
    const size_t *starts, *taps;
    size_t area, channels;
    Tensor *y;
} PixelLoop;

static void keep_greater_bytes(const uint8_t *restrict x, uint8_t *restrict y, size_t count,
                               uint8_t flip) {
    for (size_t i = 0; i < count; i++)
        y[i] = GREATER((uint8_t)(x[i] ^ flip), (uint8_t)(y[i] ^ flip)) ^ flip;
}

static void pool_pixels(const void *context, size_t from, size_t to) {
    const PixelLoop *loop = context;
    ElementType type = loop->y->type;
    size_t size = loop->channels * type_size(type);
    for (size_t pixel = from; pixel < to; pixel++) {
        const char *window = loop->x + loop->starts[pixel];
        void *y = memcpy((char *)loop->y->data + pixel * size, window, size);
        for (size_t tap = 1; tap < loop->area; tap++) {
            const void *x = window + loop->taps[tap];
            if (type == TYPE_FLOAT32)
                loop->vector->map[VECTOR_Max]((Operand){y}, (Operand){x}, y, loop->channels);
            else
                keep_greater_bytes(x, y, size, type == TYPE_INT8 ? 0x80 : 0);
        }
    }
}

// A MaxPool of float32 or bytes whose channels come last.
static bool pool_channels(Job *job) {
    const Tensor *x = job_input(job, 0);
    Shape shape = cpu_with_channels_first(&x->shape);
    Window window;
    if (!cpu_window_find(job, &shape, NULL, &window))
        return false;
    size_t images = (size_t)shape.dims[0], channels = (size_t)shape.dims[1];
    size_t size = channels * type_size(x->type);
    shape = cpu_image_shape(shape.dims[0], shape.dims[1], &window.output);
    shape = cpu_with_channels_last(&shape);
    Tensor *y = job_result(job, x->type, &shape);
    if (!y)
        return false;
    Word least = x->type == TYPE_INT8 ? 0x80808080 : 0;
    if (x->type == TYPE_FLOAT32)
        memcpy(&least, &(float){-INFINITY}, sizeof least);
    PixelLoop loop = {.vector = job->context->vector,
                      .x = cpu_window_pad(job, &window, x->data, images, size, least),
                      .starts = cpu_window_starts(job, &window, images, size),
                      .taps = cpu_window_taps(job, &window, size),
                      .area = shape_count(&window.kernel),
                      .channels = channels,
                      .y = y};
    if (!loop.x || !loop.starts || !loop.taps ||
        !job_spend(job, (double)y->count * (double)loop.area))
        return false;
    cpu_parallel(job->context->threads, y->count / channels,
                 (double)loop.area * (10 + (double)size / 16), pool_pixels, &loop);
    return true;
}

static void pool_planes(const void *context, size_t from, size_t to) {
    const Pooling *pooling = context;
    size_t count = shape_count(&pooling->window.output), size = shape_count(&pooling->window.input);
    for (size_t plane = from; plane < to; plane++) {
        for (size_t i = 0; i < count; i++) {
            const int64_t *sources = pooling->sources + pooling->starts[i];
            if (pooling->kind == POOL_MAX)
                pool_greatest(pooling, plane * size, sources, plane * count + i);
            else
                pool_total(pooling, plane * size, sources, plane * count + i);
        }
    }
}

static bool pool_windows(Job *job, const Window *window) {
    const Tensor *x = job_input(job, 0);
    Pooling pooling = {*(const PoolKind *)job->row->detail,
                       *window,
                       x,
                       .area = shape_count(&window->kernel),
                       .counts_padding = job_int(job, "count_include_pad"),
                       .column_major = job_int(job, "storage_order"),
                       .order = (double)job_int(job, "p")};
    Shape shape = cpu_image_shape(x->shape.dims[0], x->shape.dims[1], &window->output);
    pooling.y = job_output(job, 0, x->type, &shape);
    if (*node_output(job->node, 1) && !(pooling.indices = job_output(job, 1, TYPE_INT64, &shape)))
        return false;
    size_t count = shape_count(&window->output);
    if (!pooling.y || !pooling.y->count ||
        !(pooling.starts = cpu_window_starts(job, window, 1, 1)) ||
        !(pooling.taps = cpu_window_taps(job, window, 1)) ||
        !(pooling.sources = cpu_window_sources(job, window)) ||
        !job_spend(job, (double)pooling.y->count * (double)pooling.area))
        return false;
    cpu_parallel(job->context->threads, pooling.y->count / count,
                 3 * (double)count * (double)pooling.area, pool_planes, &pooling);
    return true;
}

static bool pool(Job *job) {
    if (job_has_channels_last(job))
        return pool_channels(job);
    Window window;
    return cpu_window_find(job, &job_input(job, 0)->shape, NULL, &window) &&
           pool_windows(job, &window);
}

static bool global_pool(Job *job) {
    const Shape *x = &job_input(job, 0)->shape;
    REQUIRE(job, x->rank >= 2, "the input has no channels");
    Window window = {{x->rank - 2}, .output = {x->rank - 2}};
    for (int axis = 0; axis < window.input.rank; axis++) {
        window.input.dims[axis] = x->dims[axis + 2];
        window.output.dims[axis] = window.dilations[axis] = 1;
    }
    window.kernel = window.padded = window.input;
    const Tensor *input = job_input(job, 0);
    if (!node_is(job->node, "GlobalAveragePool") || input->type != TYPE_FLOAT32 || !input->count)
        return pool_windows(job, &window);
    Shape shape = cpu_image_shape(x->dims[0], x->dims[1], &window.output);
    Tensor *y = job_result(job, input->type, &shape);
    for (size_t i = 0, area = shape_count(&window.input); y && i < y->count; i++)
        ((float *)y->data)[i] =
            job->context->vector->sum((const float *)input->data + i * area, area) / (float)area;
    return y != NULL;
}

#define KIND(kind) (&(const PoolKind){kind})

const CpuOperator CPU_POOLING_OPERATORS[] = {
    {"MaxPool", pool, KIND(POOL_MAX)},
    {"AveragePool", pool, KIND(POOL_AVERAGE)},
    {"LpPool", pool, KIND(POOL_NORM)},
    {"GlobalMaxPool", global_pool, KIND(POOL_MAX)},
    {"GlobalAveragePool", global_pool, KIND(POOL_AVERAGE)},
    {"GlobalLpPool", global_pool, KIND(POOL_NORM)},
    {0},
};
