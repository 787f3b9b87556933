// GridSample, in any rank, and AffineGrid.
#include "backends/cpu/job.h"

#include <math.h>

enum { MODE_LINEAR, MODE_NEAREST, MODE_CUBIC };
enum { PADDING_ZEROS, PADDING_BORDER, PADDING_REFLECTION };

typedef struct {
    int mode, padding;
    bool aligned;
} Sampling;

// The pixels that one axis contributes. A place of -1 lies in the zeros.
typedef struct {
    int count;
    int64_t places[4], stride;
    double weights[4];
} Taps;

static int64_t place_of(const Sampling *sampling, double pixel, double extent) {
    if (sampling->padding == PADDING_BORDER)
        pixel = fmin(fmax(pixel, 0), extent - 1);
    if (sampling->padding == PADDING_REFLECTION) {
        double period = fmax(2 * (extent - sampling->aligned), 1);
        pixel = fmod(pixel, period);
        pixel += pixel < 0 ? period : 0;
        pixel = pixel < extent ? pixel : period - pixel - !sampling->aligned;
    }
    return pixel >= 0 && pixel < extent ? (int64_t)pixel : -1;
}

// Keys' kernel, with a = -0.75.
static double cubic_weight(double distance) {
    if (distance <= 1)
        return (1.25 * distance - 2.25) * distance * distance + 1;
    return -0.75 * (distance - 1) * (distance - 2) * (distance - 2);
}

static Taps taps_at(const Sampling *sampling, double normalized, int64_t extent, int64_t stride) {
    static const int COUNTS[] = {2, 1, 4};
    double pixel =
        ((normalized + 1) * (double)(extent - sampling->aligned) - !sampling->aligned) / 2;
    double first = sampling->mode == MODE_NEAREST ? nearbyint(pixel)
                                                  : floor(pixel) - (sampling->mode == MODE_CUBIC);
    Taps taps = {COUNTS[sampling->mode], .stride = stride, .weights = {1}};
    for (int i = 0; i < taps.count; i++) {
        double distance = fabs(pixel - floor(pixel) + (sampling->mode == MODE_CUBIC) - i);
        taps.places[i] = place_of(sampling, first + i, (double)extent);
        if (sampling->mode != MODE_NEAREST)
            taps.weights[i] = sampling->mode == MODE_CUBIC ? cubic_weight(distance) : 1 - distance;
    }
    return taps;
}

static double interpolate(const Tensor *x, int64_t start, const Taps *taps, int axes) {
    if (!axes)
        return cpu_real(x, (size_t)start);
    double sum = 0;
    for (int i = 0; i < taps->count; i++)
        if (taps->places[i] >= 0)
            sum += taps->weights[i] *
                   interpolate(x, start + taps->places[i] * taps->stride, taps + 1, axes - 1);
    return sum;
}

static bool read_sampling(Job *job, Sampling *sampling) {
    ElementType type = job_input(job, 0)->type;
    if (!type_is_float(type) && (!type_is_integer(type) || type_facts(type)->bits == 64))
        return JOB_DECLINE(job, "%s is not supported", type_name(type));
    sampling->aligned = job_int(job, "align_corners");
    return job_choice(job, "mode",
                      job_version(job) < 20 ? "bilinear nearest bicubic" : "linear nearest cubic",
                      &sampling->mode) &&
           job_choice(job, "padding_mode", "zeros border reflection", &sampling->padding);
}

static bool grid_sample(Job *job) {
    const Tensor *x = job_input(job, 0), *grid = job_input(job, 1);
    int axes = x->shape.rank - 2;
    REQUIRE(job,
            axes > 0 && grid->shape.rank == x->shape.rank &&
                grid->shape.dims[0] == x->shape.dims[0] && grid->shape.dims[axes + 1] == axes,
            "the grid does not match the input");
    Shape shape = x->shape;
    memcpy(shape.dims + 2, grid->shape.dims + 1, (size_t)axes * sizeof *shape.dims);
    Sampling sampling = {0};
    Tensor *y = read_sampling(job, &sampling) ? job_result(job, x->type, &shape) : NULL;
    if (!y || !job_spend(job, (double)y->count * pow(sampling.mode == MODE_CUBIC ? 4 : 2, axes)))
        return false;
    Strides strides = cpu_strides(&x->shape);
    size_t channels = (size_t)shape.dims[1], points = shape_span(&shape, 2, shape.rank);
    size_t area = shape_span(&x->shape, 2, shape.rank);
    for (size_t point = 0; point < y->count / channels; point++) {
        Taps taps[MAX_RANK];
        for (int axis = 0; axis < axes; axis++)
            taps[axis] =
                taps_at(&sampling, cpu_real(grid, (point + 1) * (size_t)axes - 1 - (size_t)axis),
                        x->shape.dims[axis + 2], strides.along[axis + 2]);
        for (size_t channel = 0; channel < channels; channel++) {
            size_t plane = point / points * channels + channel;
            cpu_set_real(y, plane * points + point % points,
                         interpolate(x, (int64_t)(plane * area), taps, axes));
        }
    }
    return true;
}

static double normalized_place(size_t index, size_t extent, bool aligned) {
    if (aligned && extent == 1)
        return -1;
    return (2 * (double)index + !aligned) / (double)(extent - aligned) - 1;
}

static bool affine_grid(Job *job) {
    const Tensor *theta = job_input(job, 0);
    Integers size;
    if (!job_integers(job, NULL, 1, &size))
        return false;
    size_t axes = size.count - 2;
    REQUIRE(job,
            (axes == 2 || axes == 3) &&
                shape_equal(&theta->shape, &SHAPE(size.items[0], axes, axes + 1)),
            "theta does not match the size");
    Shape shape = {(int)size.count, {size.items[0]}};
    memcpy(shape.dims + 1, size.items + 2, axes * sizeof *shape.dims);
    shape.dims[axes + 1] = (int64_t)axes;
    Tensor *y = job_result(job, theta->type, &shape);
    bool aligned = job_int(job, "align_corners");
    for (size_t i = 0; y && i < y->count; i++) {
        size_t row = (i / shape_span(&shape, 1, shape.rank) * axes + i % axes) * (axes + 1),
               rest = i / axes;
        double sum = cpu_real(theta, row + axes);
        for (size_t axis = 0; axis < axes; axis++) {
            size_t extent = (size_t)shape.dims[axes - axis];
            sum += cpu_real(theta, row + axis) * normalized_place(rest % extent, extent, aligned);
            rest /= extent;
        }
        cpu_set_real(y, i, sum);
    }
    return y != NULL;
}

const CpuOperator CPU_GRID_OPERATORS[] = {
    {"GridSample", grid_sample},
    {"AffineGrid", affine_grid},
    {0},
};
