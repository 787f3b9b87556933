#include "backends/cpu/operators/transformer/attending.h"

#include "backends/cpu/operators/algebra/product.h"

typedef struct {
    const Attending *attending;
    const VectorKernels *vector;
    const Panels *keys, *values;
    size_t strips; // of the queries
    float *scores; // a strip of them for each thread
} AttendLoop;

static size_t keys_seen(const Attending *attending, size_t member, size_t query) {
    size_t count = attending->key_counts ? attending->key_counts[member] : attending->keys;
    return attending->pasts ? LESSER(count, attending->pasts[member] + query + 1) : count;
}

static void attend_strip(const AttendLoop *loop, size_t member, size_t head, size_t first,
                         size_t rows) {
    const Attending *attending = loop->attending;
    const VectorKernels *vector = loop->vector;
    size_t matrix = member * attending->key_heads + head * attending->key_heads / attending->heads;
    size_t span = keys_seen(attending, member, first + rows - 1);
    float *scores = loop->scores + cpu_thread_place() * TILE_ROWS * attending->keys;
    Strip strip = cpu_strip_of(loop->keys, matrix), mixing = cpu_strip_of(loop->values, matrix);
    strip.rows = mixing.rows = rows;
    strip.columns = strip.c_stride = mixing.run_length = span;
    strip.c = (Word *)scores;
    for (size_t i = 0; i < rows; i++)
        strip.a[i] = (const Word *)attending->q.tensor->data +
                     cpu_head_row(&attending->q, member, head, first + i);
    vector->multiply[TERMS_FLOATS](&strip);
    vector->map[attending->divides ? VECTOR_Div : VECTOR_Mul](
        (Operand){scores}, (Operand){&attending->scale, true}, scores, rows * span);
    for (size_t i = 0; i < rows; i++) {
        float *row = scores + i * span;
        size_t seen = keys_seen(attending, member, first + i);
        if (attending->bias.tensor)
            vector->map[VECTOR_Add](
                (Operand){row},
                (Operand){(const float *)attending->bias.tensor->data +
                          cpu_head_row(&attending->bias, member, head, first + i)},
                row, seen);
        vector->softmax(row, row, seen);
        memset(row + seen, 0, (span - seen) * sizeof *row);
        mixing.a[i] = (const Word *)row;
    }
    mixing.c_stride = attending->heads * attending->value_size;
    mixing.c = (Word *)attending->y->data +
               (member * attending->queries + first) * mixing.c_stride +
               head * attending->value_size;
    vector->multiply[TERMS_FLOATS](&mixing);
}

static void attend_share(const void *context, size_t from, size_t to) {
    const AttendLoop *loop = context;
    size_t queries = loop->attending->queries, heads = loop->attending->heads;
    for (size_t item = from; item < to; item++) {
        size_t head = item / loop->strips, strip = item % loop->strips;
        size_t first = strip * queries / loop->strips;
        attend_strip(loop, head / heads, head % heads, first,
                     (strip + 1) * queries / loop->strips - first);
    }
}

// Tokens are the columns of the keys' matrices, and the terms of the values'.
static const Panels *panels_of_heads(Job *job, const Attending *attending, const Heads *heads) {
    size_t count = attending->members * attending->key_heads;
    size_t *starts = job_buffer(job, count, sizeof *starts);
    for (size_t i = 0; starts && i < count; i++)
        starts[i] = cpu_head_row(heads, i / attending->key_heads, i % attending->key_heads, 0);
    bool keys = heads == &attending->k;
    Matrices matrices = {.values = starts ? heads->tensor : NULL,
                         .count = count,
                         .columns = keys ? attending->keys : attending->value_size,
                         .run_count = 1,
                         .run_length = keys ? attending->size : attending->keys,
                         .starts = starts,
                         .column_stride = keys ? heads->token_stride : 1,
                         .term_stride = keys ? 1 : heads->token_stride};
    return cpu_panels_of(job, TERMS_FLOATS, &matrices, false);
}

bool cpu_attend(Job *job, const Attending *attending) {
    Threads *threads = job->context->threads;
    AttendLoop loop = {.attending = attending,
                       .vector = job->context->vector,
                       .keys = panels_of_heads(job, attending, &attending->k),
                       .values = panels_of_heads(job, attending, &attending->v),
                       .strips = cpu_parts(attending->queries, TILE_ROWS),
                       .scores = job_buffer(job, cpu_threads_count(threads) * attending->keys,
                                            TILE_ROWS * sizeof(float))};
    size_t items = attending->members * attending->heads * loop.strips;
    double products =
        (double)attending->keys * (double)(attending->size + attending->value_size) * TILE_ROWS;
    if (!loop.keys || !loop.values || !loop.scores || !job_spend(job, products * (double)items))
        return false;
    cpu_parallel(threads, items, 200 + products / 8, attend_share, &loop);
    return true;
}
