// Tensors that hold a vector for each member of a batch, each head and each token. At rank 4 the
// axes come in that order. At rank 3 they are batch, token, and the heads side by side.
#pragma once

#include "oracle/indexing.h"

typedef struct {
    size_t batch, heads, tokens, size;
    bool packed; // of rank 3
    const Cell *cells;
} Heads;

// `attribute` gives the number of heads, which a tensor of rank 3 needs.
Heads call_heads(Call *call, const Allowed *tensor, const char *attribute);
Shape heads_shape(Call *call, const Heads *heads);

static inline size_t heads_offset(const Heads *heads, size_t member, size_t head, size_t token) {
    return heads->size * (heads->packed ? (member * heads->tokens + token) * heads->heads + head
                                        : (member * heads->heads + head) * heads->tokens + token);
}

static inline const Cell *heads_vector(const Heads *heads, size_t member, size_t head,
                                       size_t token) {
    return heads->cells + heads_offset(heads, member, head, token);
}

// Checks that queries, keys and values fit together, and gives the query heads for each key head.
size_t call_group_size(Call *call, const Heads *queries, const Heads *keys, const Heads *values);

// 1 / sqrt(size), which the function bodies compute in float32 whatever the type.
Cell call_default_scale(const Call *call, size_t size);
