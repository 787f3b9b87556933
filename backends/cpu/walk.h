// Visits the elements of a shape in row-major order, a run at a time, and follows where each lies
// in up to three other tensors. Broadcasting, transposing and reducing are choices of strides.
#pragma once

#include "model/tensor.h"

typedef struct {
    int64_t along[MAX_RANK];
} Strides;

enum { MAX_FOLLOWED = 3 };

typedef struct {
    size_t start, length; // of this run; a length of zero ends the walk
    int64_t at[MAX_FOLLOWED], step[MAX_FOLLOWED];

    size_t end;
    int followed;
    Shape shape; // with the axes merged that can be
    int64_t position[MAX_RANK];
    Strides strides[MAX_FOLLOWED];
} Walk;

Strides cpu_strides(const Shape *shape);

// For reading `shape` as if it were broadcast to `rank` axes.
Strides cpu_broadcast_strides(const Shape *shape, int rank);

// Widens `shape` to cover `other`. False if they do not broadcast.
MUST_CHECK bool cpu_broadcast(Shape *shape, const Shape *other);
bool cpu_broadcasts_to(const Shape *shape, const Shape *target);

// Walks the elements [from, to).
void cpu_walk_begin(Walk *walk, const Shape *shape, const Strides *strides, int followed,
                    size_t from, size_t to);
void cpu_walk_next(Walk *walk);

static inline size_t cpu_walk_at(const Walk *walk, int tensor, size_t index) {
    return (size_t)(walk->at[tensor] + (int64_t)index * walk->step[tensor]);
}

// Walks all of a shape. The last arguments are the Strides to follow.
#define WALK(walk, shape, ...)                                                                   \
    for (Walk walk, *begun = (cpu_walk_begin(&walk, shape, (Strides[]){__VA_ARGS__},             \
                                             sizeof((Strides[]){__VA_ARGS__}) / sizeof(Strides), \
                                             0, shape_count(shape)),                             \
                              &walk);                                                            \
         begun->length; cpu_walk_next(&walk))

// Fills `to` in row-major order over `shape`, reading `from` at `start` plus the strides.
void cpu_copy_strided(Tensor *to, const Shape *shape, const Tensor *from, size_t start,
                      Strides strides);

// The same for the elements [first, end) of `to`.
void cpu_copy_part(Tensor *to, const Shape *shape, const Tensor *from, size_t start,
                   Strides strides, size_t first, size_t end);

// How many parts of that size it takes to hold so many things.
static inline size_t cpu_parts(size_t count, size_t size) { return (count + size - 1) / size; }

// A tensor seen as [outer, length, inner] round an axis. A lane is one line along that axis.
typedef struct {
    size_t outer, length, inner;
} Lanes;

// The axes [from, to) count as one.
static inline Lanes cpu_lanes(const Shape *shape, int from, int to) {
    return (Lanes){shape_span(shape, 0, from), shape_span(shape, from, to),
                   shape_span(shape, to, shape->rank)};
}

static inline size_t cpu_lane_at(Lanes lanes, size_t lane, size_t index) {
    return (lane / lanes.inner * lanes.length + index) * lanes.inner + lane % lanes.inner;
}
