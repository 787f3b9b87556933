// The operators of com.microsoft that add a few tensors before a normalization or a Gelu.
#include "backends/cpu/operators/math/chain.h"

// As float32. False if that fails; an omitted input gives NULL.
static bool floats_of(Job *job, size_t index, const float **floats) {
    const Tensor *converted = job_converted(job, job_input(job, index), TYPE_FLOAT32);
    *floats = converted ? converted->data : NULL;
    return converted || !job_input(job, index);
}

static bool require_rows(Job *job, size_t first, size_t end, int64_t length) {
    for (size_t i = first; i < end; i++)
        REQUIRE(job, !job_input(job, i) || shape_equal(&job_input(job, i)->shape, &SHAPE(length)),
                "input %zu has the wrong shape", i);
    return true;
}

enum { MOST_ADDENDS = 3 };

// Each row is the sum of one row from each table, and is then normalized.
typedef struct {
    const VectorKernels *vector;
    RowNorm norm;
    const float *tables[MOST_ADDENDS]; // the last may be NULL
    size_t table_rows[MOST_ADDENDS];
    const int32_t *indices[MOST_ADDENDS]; // where this is NULL, the rows go round in order
    float *sums, *y;                      // may be the same
} SumLoop;

static void sum_share(const void *context, size_t from, size_t to) {
    const SumLoop *loop = context;
    size_t length = loop->norm.length;
    for (size_t row = from; row < to; row++) {
        float *sum = loop->sums + row * length;
        const float *total = NULL;
        for (size_t i = 0; i < MOST_ADDENDS && loop->tables[i]; i++) {
            size_t at =
                loop->indices[i] ? (size_t)loop->indices[i][row] : row % loop->table_rows[i];
            const float *addend = loop->tables[i] + at * length;
            if (total)
                loop->vector->map[VECTOR_Add]((Operand){total}, (Operand){addend}, sum, length);
            total = total ? sum : addend;
        }
        loop->vector->normalize(&loop->norm, sum, loop->y + row * length);
    }
}

// `sums` may be NULL.
static bool normalize_sums(Job *job, SumLoop *loop, Tensor *sums, Tensor *y) {
    Tensor *wide = job_workspace(job, y, TYPE_FLOAT32);
    Tensor *wide_sums = sums ? job_workspace(job, sums, TYPE_FLOAT32) : wide;
    if (!wide || !wide_sums || !y->count)
        return false;
    loop->vector = job->context->vector;
    loop->norm.length = (size_t)y->shape.dims[y->shape.rank - 1];
    loop->norm.epsilon = node_float(job->node, "epsilon");
    loop->sums = wide_sums->data;
    loop->y = wide->data;
    cpu_parallel(job->context->threads, y->count / loop->norm.length, (double)loop->norm.length,
                 sum_share, loop);
    return cpu_deliver(wide, y) && (!sums || cpu_deliver(wide_sums, sums));
}

static bool skip_normalization(Job *job) {
    enum { X, SKIP, SCALE, SHIFT, SUM_OUTPUT = 3 };
    const Tensor *x = job_input(job, X), *skip = job_input(job, SKIP);
    const int64_t *dims = x->shape.dims;
    SumLoop loop = {.norm.centred = string_equal(job->node->op, "SkipLayerNormalization")};
    size_t bias = SHIFT + loop.norm.centred;
    if (*node_output(job->node, 1) || *node_output(job->node, 2))
        return JOB_DECLINE(job, "its statistics are not supported");
    REQUIRE(job,
            (x->shape.rank == 2 || x->shape.rank == 3) &&
                (shape_equal(&skip->shape, &x->shape) ||
                 (x->shape.rank == 3 && (shape_equal(&skip->shape, &SHAPE(1, dims[1], dims[2])) ||
                                         shape_equal(&skip->shape, &SHAPE(dims[1], dims[2]))))),
            "the shapes do not match");
    if (!require_rows(job, SCALE, bias + 1, dims[x->shape.rank - 1]))
        return false;
    Tensor *y = job_output(job, 0, x->type, &x->shape), *sums = NULL;
    if (*node_output(job->node, SUM_OUTPUT) &&
        !(sums = job_output(job, SUM_OUTPUT, x->type, &x->shape)))
        return false;
    loop.table_rows[0] = shape_span(&x->shape, 0, x->shape.rank - 1);
    loop.table_rows[1] = shape_span(&skip->shape, 0, skip->shape.rank - 1);
    loop.table_rows[2] = 1;
    return y && floats_of(job, X, &loop.tables[0]) && floats_of(job, SKIP, &loop.tables[1]) &&
           floats_of(job, bias, &loop.tables[2]) && floats_of(job, SCALE, &loop.norm.scale) &&
           (!loop.norm.centred || floats_of(job, SHIFT, &loop.norm.bias)) &&
           normalize_sums(job, &loop, sums, y);
}

static bool take_table(Job *job, size_t table, size_t indices, size_t place, SumLoop *loop) {
    const Tensor *rows = job_input(job, table), *given = job_input(job, indices);
    const Shape *tokens = &job_input(job, 0)->shape;
    if (!rows)
        return true;
    if (given && !shape_equal(&given->shape, tokens))
        return JOB_DECLINE(job, "indices of another shape than the words' are not supported");
    for (size_t i = 0; given && i < given->count; i++)
        REQUIRE(job, cpu_whole(given, i) >= 0 && cpu_whole(given, i) < rows->shape.dims[0],
                "an index is out of range");
    REQUIRE(job, given || tokens->dims[1] <= rows->shape.dims[0], "there are too few positions");
    loop->indices[place] = given ? given->data : NULL;
    loop->table_rows[place] = (size_t)tokens->dims[1];
    return floats_of(job, table, &loop->tables[place]);
}

static bool embed(Job *job) {
    enum { WORDS, SEGMENTS, WORD_ROWS, POSITION_ROWS, SEGMENT_ROWS, SCALE, SHIFT, MASK, POSITIONS };
    const Shape *tokens = &job_input(job, WORDS)->shape;
    const Tensor *words = job_input(job, WORD_ROWS), *mask = job_input(job, MASK);
    int64_t width = words->shape.dims[1];
    if (job_has(job, "mask_index_type") && job_int(job, "mask_index_type") != 1)
        return JOB_DECLINE(job, "this mask_index_type is not supported");
    REQUIRE(job,
            tokens->rank == 2 && !job_input(job, SEGMENTS) == !job_input(job, SEGMENT_ROWS) &&
                (!mask || shape_equal(&mask->shape, tokens)),
            "the shapes do not match");
    for (size_t i = WORD_ROWS; i <= SEGMENT_ROWS; i++) {
        const Tensor *table = job_input(job, i);
        REQUIRE(job, !table || shape_equal(&table->shape, &SHAPE(table->shape.dims[0], width)),
                "input %zu has the wrong shape", i);
    }
    if (!require_rows(job, SCALE, MASK, width))
        return false;
    Shape shape = SHAPE(tokens->dims[0], tokens->dims[1], width);
    Tensor *y = job_output(job, 0, words->type, &shape);
    Tensor *lengths = job_output(job, 1, TYPE_INT32, &SHAPE(tokens->dims[0]));
    Tensor *sums = *node_output(job->node, 2) ? job_output(job, 2, words->type, &shape) : y;
    if (!y || !lengths || !sums)
        return false;
    int32_t *counts = memset(lengths->data, 0, lengths->count * sizeof *counts);
    for (size_t i = 0; mask && i < mask->count; i++)
        counts[i / (size_t)tokens->dims[1]] += cpu_whole(mask, i) != 0;
    SumLoop loop = {.norm.centred = true};
    return take_table(job, WORD_ROWS, WORDS, 0, &loop) &&
           take_table(job, POSITION_ROWS, POSITIONS, 1, &loop) &&
           take_table(job, SEGMENT_ROWS, SEGMENTS, 2, &loop) &&
           floats_of(job, SCALE, &loop.norm.scale) && floats_of(job, SHIFT, &loop.norm.bias) &&
           normalize_sums(job, &loop, sums == y ? NULL : sums, y);
}

static bool bias_gelu(Job *job) {
    const Tensor *x = job_input(job, 0);
    if (x->type == TYPE_FLOAT64)
        return JOB_DECLINE(job, "float64 is not supported");
    REQUIRE(job, x->shape.rank, "the input is a scalar");
    if (!require_rows(job, 1, 2, x->shape.dims[x->shape.rank - 1]))
        return false;
    Tensor *y = job_result(job, x->type, &x->shape), *wide = job_workspace(job, y, TYPE_FLOAT32);
    const VectorKernels *vector = job->context->vector;
    Chain chain = {
        2,
        {{.map = vector->map[VECTOR_Add], .repeats = 1, .count = job_input(job, 1)->count},
         {.map = vector->map[VECTOR_Gelu]}}};
    if (!wide || !floats_of(job, 1, &chain.links[0].operand) ||
        !(x = job_converted(job, x, TYPE_FLOAT32)))
        return false;
    cpu_chain_run(job, &chain, x, wide);
    return cpu_deliver(wide, y);
}

const CpuOperator CPU_FUSED_LAYERS_OPERATORS[] = {
    {"SkipLayerNormalization", skip_normalization},
    {"SkipSimplifiedLayerNormalization", skip_normalization},
    {"EmbedLayerNormalization", embed},
    {"BiasGelu", bias_gelu},
    {0},
};
