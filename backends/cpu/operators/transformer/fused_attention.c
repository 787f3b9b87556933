// Attention and GroupQueryAttention of com.microsoft, in the forms that exporters write.
#include "backends/cpu/operators/algebra/product.h"
#include "backends/cpu/operators/transformer/attending.h"

#include <math.h>

// `inputs` has a bit for each. An attribute counts as used if it is not zero.
static bool decline_extras(Job *job, uint32_t inputs, const char *const *attributes,
                           size_t outputs) {
    const Node *node = job->node;
    for (size_t i = 0; i < node->inputs.count; i++)
        if (inputs >> i & 1 && job_input(job, i))
            return JOB_DECLINE(job, "'%s' is not supported", schema_input(node->schema, i)->name);
    for (; *attributes; attributes++) {
        const Attribute *given = node_attribute(node, *attributes);
        if (given && (given->kind == ATTRIBUTE_FLOAT ? given->real != 0 : given->integer != 0))
            return JOB_DECLINE(job, "%s is not supported", *attributes);
    }
    for (size_t i = outputs; i < node->outputs.count; i++)
        if (*node_output(node, i))
            return JOB_DECLINE(job, "'%s' is not supported", schema_output(node->schema, i)->name);
    return true;
}

static float scale_of(const Job *job, size_t size) {
    float given = node_float(job->node, "scale");
    return given != 0 ? given : 1 / sqrtf((float)size);
}

// A mask is a flag for each key, or the ends of the keys that count, and perhaps their starts.
static bool mask_to_bias(Job *job, const Tensor *mask, Attending *attending) {
    size_t members = attending->members, keys = attending->keys;
    size_t rows = mask->shape.rank == 3 ? keys : 1;
    bool flags = shape_equal(&mask->shape, &SHAPE(members, keys)) ||
                 shape_equal(&mask->shape, &SHAPE(members, keys, keys));
    if (!flags && !shape_equal(&mask->shape, &SHAPE(members)) &&
        !shape_equal(&mask->shape, &SHAPE(2 * members)))
        return JOB_DECLINE(job, "a mask of this shape is not supported");
    Tensor *bias = job_unfilled(job, TYPE_FLOAT32, &SHAPE(members, rows, keys));
    const int32_t *given = mask->data;
    float filter =
        job_has(job, "mask_filter_value") ? node_float(job->node, "mask_filter_value") : -10000;
    for (size_t i = 0; bias && i < bias->count; i++) {
        size_t member = i / keys;
        int64_t key = (int64_t)(i % keys);
        bool counts = flags ? given[i]
                            : key < given[member] &&
                                  (mask->count == members || key >= given[members + member]);
        ((float *)bias->data)[i] = counts ? 0 : filter;
    }
    attending->bias =
        (Heads){.tensor = bias, .member_stride = rows * keys, .token_stride = rows > 1 ? keys : 0};
    return bias != NULL;
}

static bool find_widths(Job *job, int64_t total, int64_t heads, int64_t *widths) {
    Integers given = node_ints(job->node, "qkv_hidden_sizes");
    REQUIRE(job, heads > 0 && (!given.count || given.count == 3), "the heads are ill defined");
    for (size_t i = 0; i < 3; i++) {
        widths[i] = given.count ? given.items[i] : total / 3;
        REQUIRE(job, widths[i] > 0 && widths[i] <= total && widths[i] % heads == 0,
                "the heads do not divide the weights");
    }
    REQUIRE(job, widths[0] == widths[1] && 2 * widths[0] + widths[2] == total,
            "the widths do not fit the weights");
    return true;
}

static bool self_attention(Job *job) {
    enum { X, WEIGHTS, BIAS, MASK };
    const Tensor *x = job_input(job, X), *weights = job_input(job, WEIGHTS);
    const Tensor *bias = job_input(job, BIAS), *mask = job_input(job, MASK);
    const int64_t *dims = x->shape.dims, heads = job_int(job, "num_heads");
    int64_t widths[3], total = weights->shape.dims[1];
    if (!decline_extras(job, UINT32_MAX << (MASK + 1),
                        (const char *[]){"do_rotary", "past_present_share_buffer", NULL}, 1))
        return false;
    REQUIRE(job,
            x->shape.rank == 3 && shape_equal(&weights->shape, &SHAPE(dims[2], total)) &&
                (!bias || shape_equal(&bias->shape, &SHAPE(total))),
            "the shapes do not match");
    if (!find_widths(job, total, heads, widths))
        return false;
    Tensor *y = job_result(job, x->type, &SHAPE(dims[0], dims[1], widths[2]));
    Tensor *projected = y ? job_unfilled(job, TYPE_FLOAT32, &SHAPE(dims[0], dims[1], total)) : NULL;
    if (!projected || !(x = job_converted(job, x, TYPE_FLOAT32)) ||
        (bias && !(bias = job_converted(job, bias, TYPE_FLOAT32))))
        return false;
    Product product = {.batches = 1,
                       .rows = (size_t)(dims[0] * dims[1]),
                       .a = x->data,
                       .a_stride = (size_t)dims[2],
                       .b =
                           cpu_panels_of_input(job, WEIGHTS, (size_t)dims[2], (size_t)total, false),
                       .c = projected,
                       .start = bias ? bias->data : NULL};
    size_t size = (size_t)(widths[0] / heads), value_size = (size_t)(widths[2] / heads);
    Attending attending = {.members = (size_t)dims[0],
                           .heads = (size_t)heads,
                           .key_heads = (size_t)heads,
                           .queries = (size_t)dims[1],
                           .keys = (size_t)dims[1],
                           .size = size,
                           .value_size = value_size,
                           .q = cpu_heads_in_rows(projected, 0, size),
                           .k = cpu_heads_in_rows(projected, (size_t)widths[0], size),
                           .v = cpu_heads_in_rows(projected, 2 * (size_t)widths[0], value_size),
                           .scale = scale_of(job, size),
                           .y = job_workspace(job, y, TYPE_FLOAT32)};
    if (job_int(job, "unidirectional") &&
        !(attending.pasts = job_scratch(job, attending.members, sizeof(size_t))))
        return false;
    return attending.y && (!mask || mask_to_bias(job, mask, &attending)) &&
           cpu_product_run(job, product) && cpu_attend(job, &attending) &&
           cpu_deliver(attending.y, y);
}

enum { QUERY, KEY, VALUE, PAST_KEY, PAST_VALUE, LAST_PLACES, TOTAL, COSINES, SINES, EXTRAS };

typedef struct {
    Attending attending;
    Heads fresh[3]; // queries, keys and values
    size_t past_rows;
    const Tensor *cosines, *sines; // NULL if nothing is turned
    bool interleaved;
} Grouped;

static bool find_heads(Job *job, Grouped *grouped) {
    const Tensor *query = job_input(job, QUERY), *key = job_input(job, KEY);
    const Tensor *value = job_input(job, VALUE), *past = job_input(job, PAST_KEY);
    const int64_t *dims = query->shape.dims;
    int64_t heads = job_int(job, "num_heads"), key_heads = job_int(job, "kv_num_heads");
    REQUIRE(job,
            query->shape.rank == 3 && key_heads > 0 && heads >= key_heads && heads <= dims[2] &&
                heads % key_heads == 0 && dims[2] % (key ? heads : heads + 2 * key_heads) == 0,
            "the heads do not fit the query");
    int64_t size = dims[2] / (key ? heads : heads + 2 * key_heads);
    if (key && key->shape.rank == 3 && key->shape.dims[1] != dims[1])
        return JOB_DECLINE(job, "other numbers of keys than of queries are not supported");
    REQUIRE(job,
            !key == !value && !past == !job_input(job, PAST_VALUE) &&
                (!key || (shape_equal(&key->shape, &SHAPE(dims[0], dims[1], key_heads * size)) &&
                          shape_equal(&key->shape, &value->shape))),
            "the keys and values do not fit the query");
    if (query->type != TYPE_FLOAT32 || (past && past->type != TYPE_FLOAT32) || !query->count)
        return JOB_DECLINE(job, "only float32 that is not empty is supported");
    REQUIRE(job,
            !past ||
                (shape_equal(&past->shape, &SHAPE(dims[0], key_heads, past->shape.dims[2], size)) &&
                 shape_equal(&past->shape, &job_input(job, PAST_VALUE)->shape)),
            "the past does not fit the query");
    grouped->past_rows = past ? (size_t)past->shape.dims[2] : 0;
    grouped->attending = (Attending){.members = (size_t)dims[0],
                                     .heads = (size_t)heads,
                                     .key_heads = (size_t)key_heads,
                                     .queries = (size_t)dims[1],
                                     .size = (size_t)size,
                                     .value_size = (size_t)size,
                                     .scale = scale_of(job, (size_t)size)};
    for (int64_t i = QUERY; i <= VALUE; i++)
        grouped->fresh[i] = cpu_heads_in_rows(
            key ? job_input(job, (size_t)i) : query,
            key || i == QUERY ? 0 : (size_t)((heads + (i - 1) * key_heads) * size), (size_t)size);
    return true;
}

// In a first prompt a member's tokens may be fewer than the queries, and the rest is padding.
static bool find_lengths(Job *job, Grouped *grouped, size_t total) {
    Attending *attending = &grouped->attending;
    const Tensor *lasts = job_input(job, LAST_PLACES);
    size_t *counts = job_buffer(job, 2 * attending->members, sizeof *counts);
    if (!counts)
        return false;
    REQUIRE(job, lasts->count == attending->members, "seqlens_k has the wrong length");
    size_t *pasts = counts + attending->members;
    for (size_t i = 0; i < attending->members; i++) {
        Whole count = cpu_whole(lasts, i) + 1;
        Whole past = total == attending->queries ? 0 : count - attending->queries;
        if (count < 1 || count > total || past < 0 || past > grouped->past_rows)
            return JOB_DECLINE(job, "lengths that do not fit the cache are not supported");
        counts[i] = (size_t)count;
        pasts[i] = (size_t)past;
    }
    attending->key_counts = counts;
    attending->pasts = pasts;
    if (!job_int(job, "do_rotary"))
        return true;
    const Tensor *cosines = grouped->cosines = job_input(job, COSINES);
    const Tensor *sines = grouped->sines = job_input(job, SINES);
    grouped->interleaved = job_int(job, "rotary_interleaved");
    REQUIRE(job,
            cosines && sines && cosines->shape.rank == 2 &&
                shape_equal(&cosines->shape, &sines->shape) &&
                (size_t)cosines->shape.dims[1] <= attending->size / 2,
            "the rotary caches do not fit");
    return (size_t)cosines->shape.dims[0] >= total ||
           JOB_DECLINE(job, "rotary caches shorter than the total are not supported");
}

static void rotate(const Grouped *grouped, size_t position, const float *restrict x,
                   float *restrict y) {
    size_t half = (size_t)grouped->cosines->shape.dims[1];
    const float *cosines = (const float *)grouped->cosines->data + position * half;
    const float *sines = (const float *)grouped->sines->data + position * half;
    for (size_t i = 0; i < half && !grouped->interleaved; i++) {
        y[i] = x[i] * cosines[i] - x[half + i] * sines[i];
        y[half + i] = x[half + i] * cosines[i] + x[i] * sines[i];
    }
    for (size_t i = 0; i < half && grouped->interleaved; i++) {
        y[2 * i] = x[2 * i] * cosines[i] - x[2 * i + 1] * sines[i];
        y[2 * i + 1] = x[2 * i + 1] * cosines[i] + x[2 * i] * sines[i];
    }
}

// Fills [member, head, row, size] with the past, if there is one, and then the fresh rows.
static Heads gather_rows(const Grouped *grouped, size_t which, const Tensor *past, Tensor *rows) {
    const Attending *attending = &grouped->attending;
    const Heads *fresh = &grouped->fresh[which];
    size_t size = attending->size, heads = (size_t)rows->shape.dims[1];
    size_t length = (size_t)rows->shape.dims[2];
    for (size_t line = 0; line < attending->members * heads; line++) {
        size_t member = line / heads, position = attending->pasts[member];
        size_t kept = past ? position : 0;
        if (past)
            cpu_move(rows, line * length * size, past, line * grouped->past_rows * size,
                     kept * size);
        float *y = (float *)rows->data + (line * length + kept) * size;
        for (size_t token = 0; token < attending->queries; token++, y += size) {
            const float *x = (const float *)fresh->tensor->data +
                             cpu_head_row(fresh, member, line % heads, token);
            memcpy(y, x, size * sizeof *y);
            if (grouped->cosines && which != VALUE)
                rotate(grouped, position + token, x, y);
        }
        memset(y, 0, (length - kept - attending->queries) * size * sizeof *y);
    }
    return (Heads){.tensor = rows,
                   .member_stride = heads * length * size,
                   .head_stride = length * size,
                   .token_stride = size};
}

static bool grouped_attention(Job *job) {
    Grouped grouped = {0};
    Attending *attending = &grouped.attending;
    int64_t total = 0;
    if (!decline_extras(job, UINT32_MAX << EXTRAS,
                        (const char *[]){"softcap", "sliding_window_cache", "qk_output",
                                         "kv_cache_bit_width", NULL},
                        3))
        return false;
    if (job_int(job, "local_window_size") != -1 || job_int(job, "smooth_softmax") == 1 ||
        (job_has(job, "causal") && !job_int(job, "causal")))
        return JOB_DECLINE(job, "only plain causal attention is supported");
    if (!find_heads(job, &grouped))
        return false;
    size_t members = attending->members, queries = attending->queries, size = attending->size;
    // The result comes first, so that a probe learns its shape whatever the total is.
    attending->y =
        job_output(job, 0, TYPE_FLOAT32, &SHAPE(members, queries, attending->heads * size));
    if (!attending->y || !job_integer(job, TOTAL, &total))
        return false;
    if (total < (int64_t)queries)
        return JOB_DECLINE(job, "a total below the number of queries is not supported");
    attending->keys = (size_t)total;
    Shape cache =
        SHAPE(members, attending->key_heads, GREATER(grouped.past_rows, attending->keys), size);
    Tensor *rows[] = {
        job_unfilled(job, TYPE_FLOAT32, &SHAPE(members, attending->heads, queries, size)),
        job_output(job, KEY, TYPE_FLOAT32, &cache), job_output(job, VALUE, TYPE_FLOAT32, &cache)};
    if (!rows[QUERY] || !rows[KEY] || !rows[VALUE] || !find_lengths(job, &grouped, attending->keys))
        return false;
    attending->q = gather_rows(&grouped, QUERY, NULL, rows[QUERY]);
    attending->k = gather_rows(&grouped, KEY, job_input(job, PAST_KEY), rows[KEY]);
    attending->v = gather_rows(&grouped, VALUE, job_input(job, PAST_VALUE), rows[VALUE]);
    return cpu_attend(job, attending);
}

const CpuOperator CPU_FUSED_ATTENTION_OPERATORS[] = {
    {"com.microsoft.Attention", self_attention},
    {"GroupQueryAttention", grouped_attention},
    {0},
};
