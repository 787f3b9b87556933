#include "backends/cpu/operators/tensor/padding.h"

bool cpu_sources_create(Job *job, const Shape *shape, Sources *sources) {
    for (int axis = 0; axis < MAX_RANK; axis++) {
        size_t count = axis < shape->rank ? (size_t)shape->dims[axis] : 0;
        if (!(sources->along[axis] = job_scratch(job, count, sizeof(int64_t))))
            return false;
    }
    return true;
}

typedef struct {
    const Tensor *x, *filler;
    const Sources *sources;
    Tensor *y;
    size_t written;
} Copy;

static void copy_axis(Copy *copy, int axis, int64_t from) {
    if (axis == copy->y->shape.rank) {
        cpu_move(copy->y, copy->written++, from == FILLED ? copy->filler : copy->x,
                 from == FILLED ? 0 : (size_t)from, 1);
        return;
    }
    const int64_t *sources = copy->sources->along[axis];
    int64_t count = copy->y->shape.dims[axis];
    for (int64_t i = 0, run = 1; i < count; i += run, run = 1) {
        bool filled = from == FILLED || sources[i] == FILLED;
        int64_t source = filled ? FILLED : from * copy->x->shape.dims[axis] + sources[i];
        if (filled || axis + 1 < copy->y->shape.rank) {
            copy_axis(copy, axis + 1, source);
            continue;
        }
        while (i + run < count && sources[i + run] == sources[i] + run)
            run++;
        cpu_move(copy->y, copy->written, copy->x, (size_t)source, (size_t)run);
        copy->written += (size_t)run;
    }
}

void cpu_copy_from_sources(const Tensor *x, const Sources *sources, const Tensor *filler,
                           Tensor *y) {
    Bytes zero = x->type == TYPE_STRING ? bytes_of_string("") : (Bytes){0};
    copy_axis(&(Copy){x, filler ? filler : &(Tensor){.data = &zero}, sources, y}, 0, 0);
}

typedef enum { PAD_CONSTANT, PAD_REFLECT, PAD_EDGE, PAD_WRAP } PadMode;

static int64_t source_of(Whole position, Whole extent, PadMode mode) {
    if (position >= 0 && position < extent)
        return (int64_t)position;
    if (mode == PAD_CONSTANT || !extent)
        return FILLED;
    if (mode == PAD_EDGE || extent == 1)
        return position < 0 ? 0 : (int64_t)extent - 1;
    Whole period = mode == PAD_WRAP ? extent : 2 * (extent - 1);
    position = (position % period + period) % period;
    return (int64_t)(position < extent ? position : period - position);
}

static bool give_shifted(Job *job, const Shape *shape, const int64_t *before, PadMode mode,
                         const Tensor *filler) {
    const Tensor *x = job_input(job, 0);
    Tensor *y = job_result(job, x->type, shape);
    Sources sources;
    if (!y || !cpu_sources_create(job, shape, &sources))
        return false;
    // Negative pads crop first, and the others repeat only what is left.
    for (int axis = 0; axis < shape->rank; axis++) {
        Whole first = GREATER(-(Whole)before[axis], 0);
        Whole end = LESSER((Whole)shape->dims[axis] - before[axis], x->shape.dims[axis]);
        for (int64_t i = 0; i < shape->dims[axis]; i++) {
            int64_t source =
                source_of((Whole)i - before[axis] - first, GREATER(end - first, 0), mode);
            sources.along[axis][i] = source == FILLED ? FILLED : (int64_t)first + source;
        }
    }
    cpu_copy_from_sources(x, &sources, filler, y);
    return true;
}

// All axes, if none is given.
static bool listed_axes(Job *job, size_t input, int *axes, size_t *count) {
    int rank = job_input(job, 0)->shape.rank;
    Integers given;
    for (int axis = 0; axis < rank; axis++)
        axes[axis] = axis;
    if (!job_integers(job, "axes", input, &given))
        return false;
    *count = job_input(job, input) || given.count ? given.count : (size_t)rank;
    return job_axes(job, given, rank, axes);
}

static bool pad(Job *job) {
    const Tensor *x = job_input(job, 0), *filler = job_input(job, 2);
    Integers pads;
    int axes[MAX_RANK], mode = 0;
    size_t count = 0;
    if (!job_integers(job, "pads", 1, &pads) || !listed_axes(job, 3, axes, &count) ||
        !job_choice(job, "mode", "constant reflect edge wrap", &mode))
        return false;
    REQUIRE(job, pads.count == 2 * count, "pads has the wrong length");
    REQUIRE(job, !filler || filler->count == 1, "the constant must have one element");
    Shape shape = x->shape;
    int64_t before[MAX_RANK] = {0};
    for (size_t i = 0; i < count; i++) {
        int64_t *extent = &shape.dims[axes[i]];
        before[axes[i]] = pads.items[i];
        REQUIRE(job, checked_add((Whole)*extent + pads.items[i], pads.items[count + i], extent),
                "a pad is too large");
    }
    Tensor old_filler = {x->type, .count = 1, .data = &(double){0}};
    if (job_has(job, "value")) {
        cpu_set_real(&old_filler, 0, node_float(job->node, "value"));
        filler = &old_filler;
    }
    return give_shifted(job, &shape, before, (PadMode)mode, filler);
}

static bool center_crop_pad(Job *job) {
    Shape shape = job_input(job, 0)->shape;
    Integers extents;
    int axes[MAX_RANK];
    size_t count = 0;
    if (!job_integers(job, NULL, 1, &extents) || !listed_axes(job, 2, axes, &count))
        return false;
    REQUIRE(job, extents.count == count, "shape has the wrong length");
    int64_t before[MAX_RANK] = {0};
    for (size_t i = 0; i < count; i++) {
        REQUIRE(job, extents.items[i] >= 0, "an extent is negative");
        before[axes[i]] = (extents.items[i] - shape.dims[axes[i]]) / 2;
        shape.dims[axes[i]] = extents.items[i];
    }
    return give_shifted(job, &shape, before, PAD_CONSTANT, NULL);
}

static bool tile(Job *job) {
    Shape shape = job_input(job, 0)->shape;
    Integers repeats;
    if (!job_integers(job, NULL, 1, &repeats))
        return false;
    REQUIRE(job, repeats.count == (size_t)shape.rank, "repeats has the wrong length");
    for (int axis = 0; axis < shape.rank; axis++)
        REQUIRE(job, checked_multiply(shape.dims[axis], repeats.items[axis], &shape.dims[axis]),
                "there are too many repeats");
    return give_shifted(job, &shape, (int64_t[MAX_RANK]){0}, PAD_WRAP, NULL);
}

const CpuOperator CPU_PADDING_OPERATORS[] = {
    {"Pad", pad},
    {"CenterCropPad", center_crop_pad},
    {"Tile", tile},
    {0},
};
