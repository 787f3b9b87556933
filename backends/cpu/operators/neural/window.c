#include "backends/cpu/operators/neural/window.h"

typedef enum { PADS_GIVEN, PADS_NONE, PADS_SAME_UPPER, PADS_SAME_LOWER } Padding;

// Small enough that no sum of a few products overflows.
enum { MAX_EXTENT = 1 << 30 };

static Shape plane_of(const Shape *image) {
    Shape plane = {image->rank - 2};
    memcpy(plane.dims, image->dims + 2, (size_t)plane.rank * sizeof *plane.dims);
    return plane;
}

Shape cpu_image_shape(int64_t batch, int64_t channels, const Shape *plane) {
    Shape image = {plane->rank + 2, {batch, channels}};
    memcpy(image.dims + 2, plane->dims, (size_t)plane->rank * sizeof *plane->dims);
    return image;
}

Shape cpu_with_channels_first(const Shape *image) {
    Shape turned = *image;
    for (int axis = 1; axis < image->rank; axis++)
        turned.dims[axis] = image->dims[axis == 1 ? image->rank - 1 : axis - 1];
    return turned;
}

Shape cpu_with_channels_last(const Shape *image) {
    Shape turned = *image;
    for (int axis = 1; axis < image->rank; axis++)
        turned.dims[axis] = image->dims[axis == image->rank - 1 ? 1 : axis + 1];
    return turned;
}

static bool check_range(Job *job, const char *name, const int64_t *values, int count,
                        int64_t least) {
    for (int i = 0; i < count; i++) {
        REQUIRE(job, values[i] >= least, "%s is out of range", name);
        if (values[i] > MAX_EXTENT)
            return JOB_DECLINE(job, "%s above %d is not supported", name, MAX_EXTENT);
    }
    return true;
}

// The least value is also the default.
static bool read_list(Job *job, const char *name, int count, int64_t least, int64_t *values) {
    Integers given = node_ints(job->node, name);
    REQUIRE(job, !given.count || given.count == (size_t)count, "%s has the wrong length", name);
    for (int i = 0; i < count; i++)
        values[i] = given.count ? given.items[i] : least;
    return check_range(job, name, values, count, least);
}

static bool read_attributes(Job *job, const Shape *x, const Shape *weights, Window *window,
                            int *padding) {
    REQUIRE(job, x->rank > 2 && (!weights || weights->rank == x->rank), "the ranks do not fit");
    int rank = x->rank - 2;
    int64_t pads[2 * MAX_RANK];
    *window = (Window){plane_of(x), weights ? plane_of(weights) : (Shape){rank}, {rank}, {rank}};
    if (!(weights ? check_range(job, "the kernel", window->kernel.dims, rank, 1)
                  : read_list(job, "kernel_shape", rank, 1, window->kernel.dims)) ||
        !check_range(job, "an extent", window->input.dims, rank, 0) ||
        !read_list(job, "strides", rank, 1, window->strides) ||
        !read_list(job, "dilations", rank, 1, window->dilations) ||
        !read_list(job, "pads", 2 * rank, 0, pads) ||
        !job_choice(job, "auto_pad", "NOTSET VALID SAME_UPPER SAME_LOWER", padding))
        return false;
    for (int axis = 0; axis < rank && *padding == PADS_GIVEN; axis++) {
        window->before[axis] = pads[axis];
        window->after[axis] = pads[rank + axis];
    }
    return true;
}

// From the start of the first of so many windows to the end of the last.
static int64_t reach(const Window *window, int axis, int64_t count) {
    return (count - 1) * window->strides[axis] +
           (window->kernel.dims[axis] - 1) * window->dilations[axis] + 1;
}

static void share_padding(Window *window, int axis, int64_t total, bool more_after) {
    window->before[axis] = more_after ? total / 2 : total - total / 2;
    window->after[axis] = total - window->before[axis];
}

static bool find_padded(Job *job, Window *window) {
    for (int axis = 0; axis < window->input.rank; axis++)
        window->padded.dims[axis] = GREATER(window->before[axis] + window->input.dims[axis],
                                            reach(window, axis, window->output.dims[axis]));
    size_t count = 0;
    return (shape_checked_count(&window->padded, &count) &&
            shape_checked_count(&window->kernel, &count)) ||
           JOB_DECLINE(job, "the padded input is too large");
}

bool cpu_window_find(Job *job, const Shape *x, const Shape *weights, Window *window) {
    int padding = 0;
    if (!read_attributes(job, x, weights, window, &padding))
        return false;
    bool rounds_up = job_int(job, "ceil_mode") && padding == PADS_GIVEN;
    for (int axis = 0; axis < window->input.rank; axis++) {
        int64_t extent = window->input.dims[axis], stride = window->strides[axis];
        int64_t *count = &window->output.dims[axis];
        if (padding >= PADS_SAME_UPPER) {
            *count = (extent + stride - 1) / stride;
            share_padding(window, axis, GREATER(reach(window, axis, *count) - extent, 0),
                          padding == PADS_SAME_UPPER);
            continue;
        }
        int64_t room = extent + window->before[axis] + window->after[axis] - reach(window, axis, 1);
        room += rounds_up ? stride - 1 : 0;
        REQUIRE(job, room >= -stride, "the kernel is larger than the padded input");
        *count = (room + stride) / stride;
        if (rounds_up && *count && (*count - 1) * stride >= extent + window->before[axis])
            --*count;
    }
    return find_padded(job, window);
}

bool cpu_window_find_transposed(Job *job, const Shape *x, const Shape *weights, Window *window) {
    int64_t extra[MAX_RANK] = {0}, wanted[MAX_RANK] = {0};
    int padding = 0;
    if (!read_attributes(job, x, weights, window, &padding) ||
        !read_list(job, "output_padding", window->input.rank, 0, extra) ||
        !read_list(job, "output_shape", window->input.rank, 0, wanted))
        return false;
    bool shaped = node_ints(job->node, "output_shape").count;
    window->output = window->input;
    for (int axis = 0; axis < window->input.rank; axis++) {
        int64_t count = window->output.dims[axis], *extent = &window->input.dims[axis];
        int64_t full = reach(window, axis, count) + extra[axis];
        if (shaped || padding >= PADS_SAME_UPPER) {
            *extent = shaped ? wanted[axis] : count * window->strides[axis];
            share_padding(window, axis, GREATER(full - *extent, 0), padding == PADS_SAME_UPPER);
        } else {
            *extent = full - window->before[axis] - window->after[axis];
        }
        REQUIRE(job, *extent >= 0, "the pads exceed the output");
    }
    return find_padded(job, window);
}

static size_t *list_offsets(Job *job, const Window *window, const Shape *plane,
                            const int64_t *steps, size_t images, size_t size) {
    Shape shape = cpu_image_shape((int64_t)images, 1, plane);
    Shape padded = cpu_image_shape((int64_t)images, 1, &window->padded);
    Strides strides = cpu_strides(&padded);
    for (int axis = 0; axis < plane->rank; axis++)
        strides.along[axis + 2] *= plane->dims[axis] > 1 ? steps[axis] : 0;
    size_t *offsets = job_buffer(job, shape_count(&shape), sizeof *offsets);
    if (!offsets)
        return NULL;
    WALK(walk, &shape, strides)
    for (size_t i = 0; i < walk.length; i++)
        offsets[walk.start + i] = cpu_walk_at(&walk, 0, i) * size;
    return offsets;
}

size_t *cpu_window_starts(Job *job, const Window *window, size_t images, size_t size) {
    return list_offsets(job, window, &window->output, window->strides, images, size);
}

size_t *cpu_window_taps(Job *job, const Window *window, size_t size) {
    return list_offsets(job, window, &window->kernel, window->dilations, 1, size);
}

// Where the input's first element lies in the padded plane.
static size_t corner_of(const Window *window) {
    size_t corner = 0;
    for (int axis = 0; axis < window->padded.rank; axis++)
        corner = corner * (size_t)window->padded.dims[axis] + (size_t)window->before[axis];
    return corner;
}

typedef struct {
    const Window *window;
    const char *x;
    char *padded;
    size_t size;
    Word filler;
} PadLoop;

static void fill(char *target, size_t bytes, Word filler) {
    if (filler == (filler & UINT8_MAX) * 0x01010101)
        memset(target, (uint8_t)filler, bytes);
    else
        for (size_t at = 0; at < bytes; at += sizeof filler)
            memcpy(target + at, &filler, sizeof filler);
}

// The places [from, to) of the padded images, a part of a line at a time.
static void pad_share(const void *context, size_t from, size_t to) {
    const PadLoop *loop = context;
    const Window *window = loop->window;
    for (size_t run = 0; from < to; from += run) {
        size_t rest = from, source = 0, stride = 1;
        bool inside = true;
        for (int last = window->padded.rank - 1, axis = last; axis >= 0; axis--) {
            size_t extent = (size_t)window->input.dims[axis],
                   length = (size_t)window->padded.dims[axis];
            size_t at = rest % length, before = (size_t)window->before[axis];
            size_t end = at < before ? before : at < before + extent ? before + extent : length;
            run = axis == last ? LESSER(end - at, to - from) : run;
            inside = inside && at >= before && at < before + extent;
            source += (at - before) * stride;
            stride *= extent;
            rest /= length;
        }
        char *target = loop->padded + from * loop->size;
        if (inside)
            memcpy(target, loop->x + (source + rest * stride) * loop->size, run * loop->size);
        else
            fill(target, run * loop->size, loop->filler);
    }
}

const void *cpu_window_pad(Job *job, const Window *window, const void *x, size_t images,
                           size_t size, Word filler) {
    if (!x || !size || shape_equal(&window->padded, &window->input))
        return x;
    size_t places = shape_count(&window->padded);
    PadLoop loop = {.window = window,
                    .x = x,
                    .padded = job_buffer(job, places, images * size),
                    .size = size,
                    .filler = filler};
    if (loop.padded)
        cpu_parallel(job->context->threads, images * places, (double)size / 8, pad_share, &loop);
    return loop.padded;
}

int64_t *cpu_window_sources(Job *job, const Window *window) {
    size_t count = shape_count(&window->padded), corner = corner_of(window);
    int64_t *sources = job_scratch(job, count, sizeof *sources);
    if (!sources)
        return NULL;
    for (size_t i = 0; i < count; i++)
        sources[i] = PAST_PADDING;
    Shape covered = window->padded;
    for (int axis = 0; axis < covered.rank; axis++)
        covered.dims[axis] =
            LESSER(covered.dims[axis],
                   window->before[axis] + window->input.dims[axis] + window->after[axis]);
    WALK(walk, &covered, cpu_strides(&window->padded))
    for (size_t i = 0; i < walk.length; i++)
        sources[cpu_walk_at(&walk, 0, i)] = IN_PADDING;
    WALK(walk, &window->input, cpu_strides(&window->padded))
    for (size_t i = 0; i < walk.length; i++)
        sources[corner + cpu_walk_at(&walk, 0, i)] = (int64_t)(walk.start + i);
    return sources;
}
