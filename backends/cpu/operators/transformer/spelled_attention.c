// The node that the optimizer makes of an attention that is spelled out.
//
// Its inputs are queries, keys, values and perhaps a bias. Each has four axes, and the attribute
// "axes" tells for each which of them are its members, its heads and its tokens.
#include "backends/cpu/operators/transformer/attending.h"

enum { QUERIES, KEYS, VALUES, BIAS };

// `extents` gets those of the members, heads and tokens, and the length of a row.
static Heads heads_of(const Job *job, size_t input, size_t *extents) {
    const Tensor *tensor = job_input(job, input);
    const int64_t *axes = node_ints(job->node, "axes").items + 3 * input;
    Strides strides = cpu_broadcast_strides(&tensor->shape, 4);
    for (size_t i = 0; extents && i < 4; i++)
        extents[i] = (size_t)tensor->shape.dims[i < 3 ? axes[i] : 3];
    return (Heads){.tensor = tensor,
                   .member_stride = (size_t)strides.along[axes[0]],
                   .head_stride = (size_t)strides.along[axes[1]],
                   .token_stride = (size_t)strides.along[axes[2]]};
}

static bool attend(Job *job) {
    size_t queries[4], values[4];
    Attending attending = {.q = heads_of(job, QUERIES, queries),
                           .k = heads_of(job, KEYS, NULL),
                           .v = heads_of(job, VALUES, values),
                           .scale = node_float(job->node, "scale"),
                           .divides = job_int(job, "divides")};
    if (job_input(job, BIAS))
        attending.bias = heads_of(job, BIAS, NULL);
    attending.members = queries[0];
    attending.heads = attending.key_heads = queries[1];
    attending.queries = queries[2];
    attending.size = queries[3];
    attending.keys = values[2];
    attending.value_size = values[3];
    attending.y =
        job_result(job, TYPE_FLOAT32, &SHAPE(queries[0], queries[2], queries[1], values[3]));
    return attending.y && cpu_attend(job, &attending);
}

const CpuOperator CPU_SPELLED_ATTENTION_OPERATORS[] = {{"SpelledAttention", attend}, {0}};
