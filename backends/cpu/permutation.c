#include "backends/cpu/permutation.h"

typedef uint32_t Four __attribute__((vector_size(16), aligned(4), may_alias));

static inline void transpose_four(Word *to, size_t to_stride, const Word *from,
                                  size_t from_stride) {
    Four rows[4], mixed[4];
    for (size_t i = 0; i < 4; i++)
        rows[i] = *(const Four *)(from + i * from_stride);
    for (size_t i = 0; i < 4; i += 2) {
        mixed[i] = __builtin_shufflevector(rows[i / 2], rows[i / 2 + 2], 0, 4, 1, 5);
        mixed[i + 1] = __builtin_shufflevector(rows[i / 2], rows[i / 2 + 2], 2, 6, 3, 7);
    }
    for (size_t i = 0; i < 4; i += 2) {
        *(Four *)(to + i * to_stride) =
            __builtin_shufflevector(mixed[i / 2], mixed[i / 2 + 2], 0, 4, 1, 5);
        *(Four *)(to + (i + 1) * to_stride) =
            __builtin_shufflevector(mixed[i / 2], mixed[i / 2 + 2], 2, 6, 3, 7);
    }
}

void cpu_transpose_words(Word *to, size_t to_stride, const Word *from, size_t from_stride,
                         size_t rows, size_t columns) {
    size_t whole_rows = rows / 4 * 4, whole_columns = columns / 4 * 4;
    for (size_t i = 0; i < whole_rows; i += 4)
        for (size_t j = 0; j < whole_columns; j += 4)
            transpose_four(to + j * to_stride + i, to_stride, from + i * from_stride + j,
                           from_stride);
    for (size_t i = whole_columns == columns ? whole_rows : 0; i < rows; i++)
        for (size_t j = i < whole_rows ? whole_columns : 0; j < columns; j++)
            to[j * to_stride + i] = from[i * from_stride + j];
}

typedef struct {
    Tensor *to;
    const Tensor *from;
    Shape shape;
    Strides strides;
    int near; // the axis along which the source is unbroken
} Permutation;

static void copy_share(const void *context, size_t from, size_t to) {
    const Permutation *work = context;
    cpu_copy_part(work->to, &work->shape, work->from, 0, work->strides, from, to);
}

// Squares of this side use whole cache lines on both sides.
enum { SIDE = 32 };

static size_t squares_along(const Permutation *work, int axis) {
    size_t extent = (size_t)work->shape.dims[axis];
    return axis == work->near || axis == work->shape.rank - 1 ? cpu_parts(extent, SIDE) : extent;
}

static void transpose_share(const void *context, size_t from, size_t to) {
    const Permutation *work = context;
    int last = work->shape.rank - 1;
    Strides own = cpu_strides(&work->shape);
    // The longer side goes slowest, so that threads split it.
    bool tall = work->shape.dims[last] > work->shape.dims[work->near];
    for (size_t square = from; square < to; square++) {
        size_t source = 0, target = 0, rest = square, lengths[MAX_RANK] = {0};
        for (int turn = last; turn >= 0; turn--) {
            int axis = !tall ? turn : turn == last ? work->near : turn == work->near ? last : turn;
            size_t count = squares_along(work, axis), first = rest % count;
            rest /= count;
            first *= axis == last || axis == work->near ? SIDE : 1;
            lengths[axis] = LESSER((size_t)work->shape.dims[axis] - first, SIDE);
            source += first * (size_t)work->strides.along[axis];
            target += first * (size_t)own.along[axis];
        }
        cpu_transpose_words((Word *)work->to->data + target, (size_t)own.along[work->near],
                            (const Word *)work->from->data + source,
                            (size_t)work->strides.along[last], lengths[last], lengths[work->near]);
    }
}

void cpu_permute(Threads *threads, Tensor *to, const Shape *shape, const Tensor *from,
                 Strides strides) {
    Walk walk;
    cpu_walk_begin(&walk, shape, &strides, 1, 0, to->count);
    Permutation work = {.to = to, .from = from, .shape = walk.shape, .strides = walk.strides[0]};
    while (work.near < work.shape.rank && work.strides.along[work.near] != 1)
        work.near++;
    if (!to->count)
        return;
    if (type_size(to->type) != sizeof(Word) || work.near >= work.shape.rank - 1) {
        cpu_parallel(threads, to->count, walk.step[0] == 1 ? 0.3 : 2, copy_share, &work);
        return;
    }
    size_t squares = 1;
    for (int axis = 0; axis < work.shape.rank; axis++)
        squares *= squares_along(&work, axis);
    cpu_parallel(threads, squares, (double)to->count / (double)squares, transpose_share, &work);
}

void cpu_transpose_planes(Threads *threads, Tensor *to, const Tensor *from, size_t count,
                          size_t rows, size_t columns) {
    cpu_permute(threads, to, &SHAPE(count, columns, rows), from,
                (Strides){{(int64_t)(rows * columns), 1, (int64_t)columns}});
}
