// The standard Attention. What attending.h cannot do is done a row at a time, in float64.
#include "backends/cpu/operators/math/elementwise.h"
#include "backends/cpu/operators/transformer/attending.h"

#include <math.h>

enum { QUERY, KEY, VALUE, MASK, PAST_KEY, PAST_VALUE, KEY_COUNTS };
enum { OUTPUT, PRESENT_KEY, PRESENT_VALUE, SHOWN_SCORES };
typedef enum { STAGE_PRODUCT, STAGE_CAPPED, STAGE_BIASED, STAGE_WEIGHTS } Stage;

// A tensor of either rank, seen as [member, head, token, size].
typedef struct {
    Shape shape;
    Heads heads;
} Split;

typedef struct {
    Attending sizes;
    double scale, softcap;

    size_t past;
    const int64_t *key_counts; // may be NULL
    int64_t left, right;       // how far a query sees; negative if there is no end
    const Tensor *mask;        // may be NULL
    Strides mask_strides;
    size_t mask_keys;

    Stage shown_stage;
    Tensor *shown; // may be NULL
    Heads y_rows;
    Tensor *y;
    double *scores; // a row for each thread
} Attention;

static Heads heads_in_order(const Tensor *tensor) {
    return (Heads){.tensor = tensor,
                   .member_stride = shape_span(&tensor->shape, 1, 4),
                   .head_stride = shape_span(&tensor->shape, 2, 4),
                   .token_stride = (size_t)tensor->shape.dims[3]};
}

static bool split_heads(Job *job, size_t input, const char *count, Split *split) {
    const Tensor *x = job_input(job, input);
    const int64_t *dims = x->shape.dims;
    int64_t heads = job_int(job, count);
    REQUIRE(job, x->shape.rank == 3 || x->shape.rank == 4, "the rank must be 3 or 4");
    if (x->shape.rank == 4) {
        *split = (Split){x->shape, heads_in_order(x)};
        return true;
    }
    REQUIRE(job, heads > 0 && dims[2] % heads == 0, "%s does not divide the width", count);
    *split = (Split){SHAPE(dims[0], heads, dims[1], dims[2] / heads),
                     cpu_heads_in_rows(x, 0, (size_t)(dims[2] / heads))};
    return true;
}

static bool past_fits(const Tensor *past, const Split *new, int64_t length) {
    const int64_t *dims = new->shape.dims;
    return !past || shape_equal(&past->shape, &SHAPE(dims[0], dims[1], length, dims[3]));
}

static bool find_sizes(Job *job, Attention *attention) {
    Split q, k, v;
    if (!split_heads(job, QUERY, "q_num_heads", &q) || !split_heads(job, KEY, "kv_num_heads", &k) ||
        !split_heads(job, VALUE, "kv_num_heads", &v))
        return false;
    const int64_t *query = q.shape.dims, *key = k.shape.dims, *value = v.shape.dims;
    REQUIRE(job,
            query[0] == key[0] && query[3] == key[3] && key[1] && query[1] % key[1] == 0 &&
                memcmp(key, value, 3 * sizeof *key) == 0,
            "the shapes of Q, K and V do not match");
    const Tensor *past_key = job_input(job, PAST_KEY), *past_value = job_input(job, PAST_VALUE);
    int64_t past = past_key && past_key->shape.rank == 4 ? past_key->shape.dims[2] : 0, total = 0;
    REQUIRE(job,
            !past_key == !past_value && past_fits(past_key, &k, past) &&
                past_fits(past_value, &v, past) && checked_add(past, key[2], &total),
            "the past does not match K and V");
    attention->past = (size_t)past;
    attention->sizes = (Attending){.members = (size_t)query[0],
                                   .heads = (size_t)query[1],
                                   .key_heads = (size_t)key[1],
                                   .queries = (size_t)query[2],
                                   .keys = (size_t)total,
                                   .size = (size_t)query[3],
                                   .value_size = (size_t)value[3],
                                   .q = q.heads,
                                   .k = k.heads,
                                   .v = v.heads};
    return true;
}

static Shape shape_of_scores(const Attending *sizes) {
    return SHAPE(sizes->members, sizes->heads, sizes->queries, sizes->keys);
}

static bool find_masks(Job *job, Attention *attention) {
    const Tensor *mask = attention->mask = job_input(job, MASK),
                 *counts = job_input(job, KEY_COUNTS);
    bool windowed = job_has(job, "left_window_size");
    attention->left = windowed ? job_int(job, "left_window_size") : -1;
    attention->right = windowed ? job_int(job, "right_window_size") : -1;
    REQUIRE(job, attention->left >= -1 && attention->right >= -1, "a window size is below -1");
    if (job_int(job, "is_causal"))
        attention->right = 0;
    REQUIRE(job, !counts || shape_equal(&counts->shape, &SHAPE(attention->sizes.members)),
            "nonpad_kv_seqlen must have one count for each member");
    attention->key_counts = counts ? counts->data : NULL;
    if (!mask)
        return true;
    Shape covered = shape_of_scores(&attention->sizes);
    if (mask->shape.rank && job_version(job) >= 24)
        covered.dims[3] = LESSER(covered.dims[3], mask->shape.dims[mask->shape.rank - 1]);
    REQUIRE(job, cpu_broadcasts_to(&mask->shape, &covered), "the mask does not broadcast");
    attention->mask_strides = cpu_broadcast_strides(&mask->shape, 4);
    attention->mask_keys = (size_t)covered.dims[3];
    return true;
}

// Gives the present output, which `heads` then reads, if there is a past or the node wants it.
static bool append_to_past(Job *job, const Attention *attention, size_t input, Heads *heads) {
    const Attending *sizes = &attention->sizes;
    const Tensor *past = job_input(job, input - KEY + PAST_KEY);
    size_t output = input - KEY + PRESENT_KEY,
           size = input == KEY ? sizes->size : sizes->value_size;
    if (!past && !*node_output(job->node, output))
        return true;
    Tensor *present = job_output(job, output, heads->tensor->type,
                                 &SHAPE(sizes->members, sizes->key_heads, sizes->keys, size));
    if (!present)
        return false;
    for (size_t row = 0; row * size < present->count; row++) {
        size_t head = row / sizes->keys, token = row % sizes->keys;
        if (past && token < attention->past)
            cpu_move(present, row * size, past, (head * attention->past + token) * size, size);
        else
            cpu_move(present, row * size, heads->tensor,
                     cpu_head_row(heads, head / sizes->key_heads, head % sizes->key_heads,
                                  token - attention->past),
                     size);
    }
    *heads = heads_in_order(present);
    return true;
}

typedef struct {
    size_t member, head, token;
} Query;

static Query query_at(size_t row, size_t heads, size_t queries) {
    return (Query){row / queries / heads, row / queries % heads, row % queries};
}

static double bias_of(const Attention *attention, Query query, size_t key) {
    Whole count = attention->key_counts ? attention->key_counts[query.member] : INT64_MAX;
    Whole offset = attention->key_counts && !attention->past ? count - attention->sizes.queries
                                                             : attention->past;
    Whole ahead = key - (offset + query.token);
    if (key >= count || (attention->right >= 0 && ahead > attention->right) ||
        (attention->left >= 0 && -ahead > attention->left))
        return -INFINITY;
    if (!attention->mask)
        return 0;
    if (key >= attention->mask_keys)
        return -INFINITY;
    const int64_t *along = attention->mask_strides.along;
    double given = cpu_real(attention->mask, query.member * along[0] + query.head * along[1] +
                                                 query.token * along[2] + key * along[3]);
    if (attention->mask->type != TYPE_BOOL)
        return given;
    return given != 0 ? 0 : -INFINITY;
}

static void show(const Attention *attention, Stage stage, size_t at, double score) {
    if (attention->shown && stage == attention->shown_stage)
        cpu_set_real(attention->shown, at, score);
}

// False if the query sees no key.
static bool find_scores(const Attention *attention, size_t row, double *scores) {
    const Attending *sizes = &attention->sizes;
    Query query = query_at(row, sizes->heads, sizes->queries);
    size_t q = cpu_head_row(&sizes->q, query.member, query.head, query.token);
    bool sees = false;
    for (size_t key = 0; key < sizes->keys; key++) {
        size_t k = cpu_head_row(&sizes->k, query.member,
                                query.head * sizes->key_heads / sizes->heads, key);
        size_t at = row * sizes->keys + key;
        double score = 0, bias = bias_of(attention, query, key);
        for (size_t i = 0; i < sizes->size; i++)
            score += cpu_real(sizes->q.tensor, q + i) * cpu_real(sizes->k.tensor, k + i);
        score *= attention->scale;
        show(attention, STAGE_PRODUCT, at, score);
        if (attention->softcap != 0)
            score = attention->softcap * tanh(score / attention->softcap);
        show(attention, STAGE_CAPPED, at, score);
        scores[key] = score + bias;
        show(attention, STAGE_BIASED, at, scores[key]);
        sees |= bias != -INFINITY;
    }
    return sees;
}

static void weigh(double *scores, size_t count) {
    double top = -INFINITY, total = 0;
    for (size_t i = 0; i < count; i++)
        top = cpu_greatest(top, scores[i]);
    for (size_t i = 0; i < count; i++)
        total += scores[i] = exp(scores[i] - top);
    for (size_t i = 0; i < count; i++)
        scores[i] /= total;
}

static void attend_rows(const void *context, size_t from, size_t to) {
    const Attention *attention = context;
    const Attending *sizes = &attention->sizes;
    double *weights = attention->scores + cpu_thread_place() * sizes->keys;
    for (size_t row = from; row < to; row++) {
        Query query = query_at(row, sizes->heads, sizes->queries);
        bool sees = find_scores(attention, row, weights);
        weigh(weights, sizes->keys);
        for (size_t key = 0; key < sizes->keys; key++)
            show(attention, STAGE_WEIGHTS, row * sizes->keys + key, sees ? weights[key] : 0);
        size_t v =
            cpu_head_row(&sizes->v, query.member, query.head * sizes->key_heads / sizes->heads, 0);
        size_t y = cpu_head_row(&attention->y_rows, query.member, query.head, query.token);
        for (size_t i = 0; i < sizes->value_size; i++) {
            double sum = 0;
            for (size_t key = 0; sees && key < sizes->keys; key++)
                sum +=
                    weights[key] * cpu_real(sizes->v.tensor, v + key * sizes->v.token_stride + i);
            cpu_set_real(attention->y, y + i, sum);
        }
    }
}

static bool attend_plainly(Job *job, Attention *attention) {
    const Attending *sizes = &attention->sizes;
    Threads *threads = job->context->threads;
    size_t rows = sizes->members * sizes->heads * sizes->queries;
    double cost = (double)sizes->keys * ((double)sizes->size + (double)sizes->value_size + 20);
    attention->scores = job_buffer(job, sizes->keys, cpu_threads_count(threads) * sizeof(double));
    if (!attention->scores || !job_spend(job, cost * (double)rows))
        return false;
    cpu_parallel(threads, rows, cost, attend_rows, attention);
    return true;
}

// All masks as one bias, which members and heads share where they can.
static bool spell_out_bias(Job *job, const Attention *attention, Heads *heads) {
    const Attending *sizes = &attention->sizes;
    bool by_member = attention->key_counts || attention->mask_strides.along[0];
    bool by_head = attention->mask_strides.along[1];
    Tensor *bias = job_unfilled(job, TYPE_FLOAT32,
                                &SHAPE(by_member ? sizes->members : 1, by_head ? sizes->heads : 1,
                                       sizes->queries, sizes->keys));
    if (!bias)
        return false;
    for (size_t row = 0; row * sizes->keys < bias->count; row++) {
        Query query = query_at(row, (size_t)bias->shape.dims[1], sizes->queries);
        for (size_t key = 0; key < sizes->keys; key++)
            cpu_set_real(bias, row * sizes->keys + key, bias_of(attention, query, key));
    }
    *heads = heads_in_order(bias);
    heads->member_stride *= by_member;
    heads->head_stride *= by_head;
    return true;
}

static bool sees_a_key(const Attending *attending, Query query) {
    if (!attending->bias.tensor)
        return true;
    size_t start = cpu_head_row(&attending->bias, query.member, query.head, query.token);
    for (size_t key = 0; key < attending->keys; key++)
        if (cpu_real(attending->bias.tensor, start + key) != -INFINITY)
            return true;
    return false;
}

static void deliver_rows(const Attention *attention, const Attending *done, Tensor *y) {
    size_t size = done->value_size;
    for (size_t row = 0; row * size < y->count; row++) {
        Query query = query_at(row, done->heads, done->queries);
        size_t at = cpu_head_row(&attention->y_rows, query.member, query.head, query.token);
        size_t from = (query.member * done->queries + query.token) * done->heads + query.head;
        if (sees_a_key(done, query))
            cpu_move(y, at, done->y, from * size, size);
        else
            memset((float *)y->data + at, 0, size * sizeof(float));
    }
}

static bool attend_quickly(Job *job, const Attention *attention) {
    Attending attending = attention->sizes;
    attending.scale = (float)attention->scale;
    attending.q.tensor = job_converted(job, attending.q.tensor, TYPE_FLOAT32);
    attending.k.tensor = job_converted(job, attending.k.tensor, TYPE_FLOAT32);
    attending.v.tensor = job_converted(job, attending.v.tensor, TYPE_FLOAT32);
    attending.y = job_unfilled(
        job, TYPE_FLOAT32,
        &SHAPE(attending.members, attending.queries, attending.heads, attending.value_size));
    Tensor *y = job_workspace(job, attention->y, TYPE_FLOAT32);
    size_t *pasts = job_buffer(job, attending.members, sizeof *pasts);
    if (!attending.q.tensor || !attending.k.tensor || !attending.v.tensor || !attending.y || !y ||
        !pasts)
        return false;
    for (size_t i = 0; i < attending.members; i++)
        pasts[i] = attention->past;
    if (!attention->right && !attention->key_counts)
        attending.pasts = pasts;
    bool biased =
        attention->mask || attention->key_counts || attention->left >= 0 || attention->right > 0;
    if ((biased && !spell_out_bias(job, attention, &attending.bias)) ||
        !cpu_attend(job, &attending))
        return false;
    deliver_rows(attention, &attending, y);
    return cpu_deliver(y, attention->y);
}

static bool give_outputs(Job *job, Attention *attention) {
    Attending *sizes = &attention->sizes;
    const Tensor *q = job_input(job, QUERY);
    Shape shape = SHAPE(sizes->members, sizes->heads, sizes->queries, sizes->value_size);
    size_t count = 0;
    REQUIRE(job, shape_checked_count(&shape, &count), "the output is too large");
    if (q->shape.rank == 3)
        shape = SHAPE(sizes->members, sizes->queries, sizes->heads * sizes->value_size);
    Tensor *y = attention->y = job_output(job, OUTPUT, q->type, &shape);
    if (!y || !append_to_past(job, attention, KEY, &sizes->k) ||
        !append_to_past(job, attention, VALUE, &sizes->v))
        return false;
    attention->y_rows =
        shape.rank == 3 ? cpu_heads_in_rows(y, 0, sizes->value_size) : heads_in_order(y);
    shape = shape_of_scores(sizes);
    return !*node_output(job->node, SHOWN_SCORES) ||
           (attention->shown = job_output(job, SHOWN_SCORES, q->type, &shape));
}

static bool attend(Job *job) {
    int64_t stage = job_int(job, "qk_matmul_output_mode");
    REQUIRE(job, stage >= 0 && stage <= STAGE_WEIGHTS, "qk_matmul_output_mode is out of range");
    Attention attention = {.softcap = node_float(job->node, "softcap"),
                           .shown_stage = (Stage)stage};
    if (!find_sizes(job, &attention) || !find_masks(job, &attention) ||
        !give_outputs(job, &attention))
        return false;
    const Attending *sizes = &attention.sizes;
    attention.scale =
        job_has(job, "scale") ? node_float(job->node, "scale") : 1 / sqrt((double)sizes->size);
    if (!attention.y->count && !(attention.shown && attention.shown->count))
        return true;
    bool wide = attention.y->type == TYPE_FLOAT64 || sizes->v.tensor->type == TYPE_FLOAT64 ||
                job_int(job, "softmax_precision") == TYPE_FLOAT64;
    if (wide || attention.softcap != 0 || attention.shown || !sizes->keys || !sizes->size)
        return attend_plainly(job, &attention);
    return attend_quickly(job, &attention);
}

const CpuOperator CPU_ATTENTION_OPERATORS[] = {
    {"Attention", attend},
    {0},
};
