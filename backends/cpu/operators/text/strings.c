// Joining and splitting strings. New ones last until the run ends, so the optimizer may not fold
// these operators.
#include "backends/cpu/operators/math/elementwise.h"

#include <glib.h>

static bool join(Job *job, Bytes first, Bytes second, Bytes *joined) {
    uint8_t *text = arena_try_allocate(job->context->run_arena, first.size + second.size + 1, 1);
    if (!text) {
        job_out_of_memory(job);
        return false;
    }
    if (first.size)
        memcpy(text, first.data, first.size);
    if (second.size)
        memcpy(text + first.size, second.data, second.size);
    *joined = (Bytes){text, first.size + second.size};
    return true;
}

static bool concatenate(Job *job) {
    const Tensor *a = job_input(job, 0), *b = job_input(job, 1);
    Shape shape;
    Tensor *y = cpu_common_shape(job, &shape) ? job_result(job, TYPE_STRING, &shape) : NULL;
    if (!y)
        return false;
    WALK(walk, &shape, cpu_broadcast_strides(&a->shape, shape.rank),
         cpu_broadcast_strides(&b->shape, shape.rank)) {
        for (size_t i = 0; i < walk.length; i++)
            if (!join(job, tensor_texts(a)[cpu_walk_at(&walk, 0, i)],
                      tensor_texts(b)[cpu_walk_at(&walk, 1, i)], &tensor_texts(y)[walk.start + i]))
                return false;
    }
    return true;
}

static Bytes after(Bytes text, size_t count) {
    return (Bytes){text.data + count, text.size - count};
}

static Bytes trimmed(Bytes text) {
    while (text.size && g_ascii_isspace(text.data[0]))
        text = after(text, 1);
    while (text.size && g_ascii_isspace(text.data[text.size - 1]))
        text.size--;
    return text;
}

// The length of the first part. Without a delimiter, any space ends it.
static size_t first_part(Bytes text, Bytes delimiter) {
    size_t length = 0;
    if (delimiter.size) {
        const uint8_t *found =
            text.size ? memmem(text.data, text.size, delimiter.data, delimiter.size) : NULL;
        return found ? (size_t)(found - text.data) : text.size;
    }
    while (length < text.size && !g_ascii_isspace(text.data[length]))
        length++;
    return length;
}

// Gives the number of parts, and stores them unless `parts` is NULL.
static size_t split_text(Bytes text, Bytes delimiter, size_t most_cuts, Bytes *parts) {
    for (size_t count = 0;; count++) {
        text = delimiter.size ? text : trimmed(text);
        if (!text.size && !delimiter.size)
            return count;
        size_t length = count < most_cuts ? first_part(text, delimiter) : text.size;
        if (parts)
            parts[count] = (Bytes){text.data, length};
        if (length == text.size)
            return count + 1;
        text = after(text, length + delimiter.size);
    }
}

static bool split(Job *job) {
    const Tensor *x = job_input(job, 0);
    const Attribute *given = node_attribute(job->node, "delimiter");
    Bytes delimiter = given ? given->text : (Bytes){0};
    size_t most_cuts = job_has(job, "maxsplit") ? (size_t)job_int(job, "maxsplit") : SIZE_MAX,
           width = 0;
    Tensor *counts = job_output(job, 1, TYPE_INT64, &x->shape);
    for (size_t i = 0; counts && i < x->count; i++) {
        size_t count = split_text(tensor_texts(x)[i], delimiter, most_cuts, NULL);
        cpu_set_whole(counts, i, count);
        width = GREATER(width, count);
    }
    Shape shape = x->shape;
    Tensor *y = counts && job_append_axis(job, &shape, (int64_t)width)
                    ? job_result(job, TYPE_STRING, &shape)
                    : NULL;
    if (!y)
        return false;
    Bytes *parts = memset(y->data, 0, y->count * sizeof *parts);
    for (size_t i = 0; i < x->count; i++)
        split_text(tensor_texts(x)[i], delimiter, most_cuts, parts + i * width);
    // The copies end in a zero byte, as all strings do.
    for (size_t i = 0; i < y->count; i++)
        if (!join(job, parts[i], (Bytes){0}, &parts[i]))
            return false;
    return true;
}

const CpuOperator CPU_STRINGS_OPERATORS[] = {
    {"StringConcat", concatenate, .opaque = true},
    {"StringSplit", split, .opaque = true},
    {0},
};
