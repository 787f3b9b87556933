#include "backends/cpu/walk.h"

#include "support/checked.h"

#include <string.h>

Strides cpu_strides(const Shape *shape) {
    Strides strides = {0};
    int64_t stride = 1;
    for (int axis = shape->rank; axis-- > 0; stride *= shape->dims[axis])
        strides.along[axis] = stride;
    return strides;
}

Strides cpu_broadcast_strides(const Shape *shape, int rank) {
    Strides own = cpu_strides(shape), strides = {0};
    for (int axis = 0; axis < shape->rank; axis++)
        strides.along[axis + rank - shape->rank] = shape->dims[axis] == 1 ? 0 : own.along[axis];
    return strides;
}

static int64_t extent_from_end(const Shape *shape, int place) {
    return place <= shape->rank ? shape->dims[shape->rank - place] : 1;
}

bool cpu_broadcast(Shape *shape, const Shape *other) {
    Shape wide = {GREATER(shape->rank, other->rank)};
    for (int place = 1; place <= wide.rank; place++) {
        int64_t a = extent_from_end(shape, place), b = extent_from_end(other, place);
        if (a != b && a != 1 && b != 1)
            return false;
        wide.dims[wide.rank - place] = a == 1 ? b : a;
    }
    *shape = wide;
    return true;
}

bool cpu_broadcasts_to(const Shape *shape, const Shape *target) {
    Shape wide = *shape;
    return cpu_broadcast(&wide, target) && shape_equal(&wide, target);
}

static void merge_axes(Walk *walk, const Shape *shape, const Strides *strides) {
    int rank = 0;
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t extent = shape->dims[axis];
        if (extent == 1)
            continue;
        bool merges = rank > 0;
        for (int i = 0; i < walk->followed && merges; i++)
            merges = walk->strides[i].along[rank - 1] == strides[i].along[axis] * extent;
        if (merges)
            walk->shape.dims[rank - 1] *= extent;
        else
            walk->shape.dims[rank++] = extent;
        for (int i = 0; i < walk->followed; i++)
            walk->strides[i].along[rank - 1] = strides[i].along[axis];
    }
    walk->shape.rank = rank;
    if (!rank)
        walk->shape = SHAPE(1);
}

static void move_along(Walk *walk, int axis, int64_t distance) {
    walk->position[axis] += distance;
    for (int i = 0; i < walk->followed; i++)
        walk->at[i] += distance * walk->strides[i].along[axis];
}

static void measure_run(Walk *walk) {
    int last = walk->shape.rank - 1;
    walk->length =
        LESSER((size_t)(walk->shape.dims[last] - walk->position[last]), walk->end - walk->start);
}

void cpu_walk_begin(Walk *walk, const Shape *shape, const Strides *strides, int followed,
                    size_t from, size_t to) {
    *walk = (Walk){.start = from, .end = to, .followed = followed};
    if (from == to)
        return;
    merge_axes(walk, shape, strides);
    for (int axis = walk->shape.rank; axis-- > 0; from /= (size_t)walk->shape.dims[axis])
        move_along(walk, axis, (int64_t)from % walk->shape.dims[axis]);
    for (int i = 0; i < followed; i++)
        walk->step[i] = walk->strides[i].along[walk->shape.rank - 1];
    measure_run(walk);
}

void cpu_walk_next(Walk *walk) {
    walk->start += walk->length;
    int axis = walk->shape.rank - 1;
    move_along(walk, axis, (int64_t)walk->length);
    for (; axis > 0 && walk->position[axis] == walk->shape.dims[axis]; axis--) {
        move_along(walk, axis, -walk->position[axis]);
        move_along(walk, axis - 1, 1);
    }
    measure_run(walk);
}

static inline void copy_run(char *to, const char *from, const Walk *walk, size_t size) {
    int64_t step = walk->step[0] * (int64_t)size;
    for (size_t i = 0, length = walk->length; i < length; i++)
        memcpy(to + i * size, from + (int64_t)i * step, size);
}

void cpu_copy_strided(Tensor *to, const Shape *shape, const Tensor *from, size_t start,
                      Strides strides) {
    cpu_copy_part(to, shape, from, start, strides, 0, shape_count(shape));
}

void cpu_copy_part(Tensor *to, const Shape *shape, const Tensor *from, size_t start,
                   Strides strides, size_t first, size_t end) {
    size_t size = type_size(to->type);
    Walk walk;
    for (cpu_walk_begin(&walk, shape, &strides, 1, first, end); walk.length; cpu_walk_next(&walk)) {
        char *target = (char *)to->data + walk.start * size;
        const char *source = (const char *)from->data + (start + (size_t)walk.at[0]) * size;
        if (walk.step[0] == 1)
            memcpy(target, source, walk.length * size);
        else if (size == sizeof(float)) // a constant size turns the copy into one move
            copy_run(target, source, &walk, sizeof(float));
        else if (size == 1)
            copy_run(target, source, &walk, 1);
        else
            copy_run(target, source, &walk, size);
    }
}
