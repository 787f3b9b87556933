// softmax(scale * Q K' + bias) V in float32. The scores of a few queries are made, weighed and used
// while they are in the cache.
#pragma once

#include "backends/cpu/job.h"

// The rows of a tensor, each of them unbroken.
typedef struct {
    const Tensor *tensor;
    size_t start, member_stride, head_stride, token_stride;
} Heads;

typedef struct {
    size_t members, heads, key_heads, queries, keys, size, value_size;
    Heads q, k, v;
    Heads bias; // a row of keys for each query; its tensor may be NULL
    float scale;
    bool divides;             // by the scale
    const size_t *key_counts; // of each member, and not 0; NULL if all keys count
    const size_t *pasts; // of each member, if a query sees only those and the ones up to itself
    Tensor *y;           // [member, query, head, value_size]
} Attending;

MUST_CHECK bool cpu_attend(Job *job, const Attending *attending);

static inline size_t cpu_head_row(const Heads *heads, size_t member, size_t head, size_t token) {
    return heads->start + member * heads->member_stride + head * heads->head_stride +
           token * heads->token_stride;
}

// Those in [member, token, width] that lie side by side from a column on.
static inline Heads cpu_heads_in_rows(const Tensor *rows, size_t column, size_t size) {
    return (Heads){.tensor = rows,
                   .start = column,
                   .member_stride = shape_span(&rows->shape, 1, 3),
                   .head_stride = size,
                   .token_stride = (size_t)rows->shape.dims[2]};
}
