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
    const VectorKernels *vector;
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

// A MaxPool of padded float32 planes, one tap of many windows at a time.
static void pool_floats(const void *context, size_t from, size_t to) {
    enum { WINDOWS = 512 };
    const Pooling *pooling = context;
    const VectorKernels *vector = pooling->vector;
    size_t count = shape_count(&pooling->window.output),
           size = shape_count(&pooling->window.padded);
    float taken[WINDOWS];
    for (size_t plane = from; plane < to; plane++) {
        for (size_t first = 0; first < count; first += WINDOWS) {
            size_t length = LESSER(WINDOWS, count - first);
            float *y = (float *)pooling->y->data + plane * count + first;
            for (size_t tap = 0; tap < pooling->area; tap++) {
                const float *x =
                    (const float *)pooling->x->data + plane * size + pooling->taps[tap];
                for (size_t i = 0; i < length; i++)
                    taken[i] = x[pooling->starts[first + i]];
                vector->map[VECTOR_Max]((Operand){tap ? y : taken}, (Operand){taken}, y, length);
            }
        }
    }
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
        !(pooling.starts = job_scratch(job, count, sizeof(size_t))) ||
        !(pooling.taps = cpu_window_taps(job, window)) ||
        !(pooling.sources = cpu_window_sources(job, window)) ||
        !job_spend(job, (double)pooling.y->count * (double)pooling.area))
        return false;
    cpu_window_starts(window, pooling.starts);
    bool plain = pooling.kind == POOL_MAX && x->type == TYPE_FLOAT32 && !pooling.indices;
    pooling.vector = job->context->vector;
    if (plain && !(pooling.x = cpu_window_pad(job, window, x, -INFINITY)))
        return false;
    cpu_parallel(job->context->threads, pooling.y->count / count,
                 (plain ? 1 : 3) * (double)count * (double)pooling.area,
                 plain ? pool_floats : pool_planes, &pooling);
    return true;
}

static bool pool(Job *job) {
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
    return pool_windows(job, &window);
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
