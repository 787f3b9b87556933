// The layers of state-space models, which hand a state from one call to the next: LinearAttention
// and CausalConvWithState.
#include "backends/cpu/job.h"
#include "backends/cpu/operators/math/activation.h"

#include <math.h>

enum { QUERY, KEY, VALUE, PAST_STATE, DECAY, BETA };
enum { RULE_GATED = 1, RULE_DELTA = 2 };

typedef struct {
    size_t members, tokens, query_heads, key_heads, state_heads, output_heads, key_size, value_size;
    double scale;
    const Tensor *q, *k, *v, *past, *decay, *beta;
    Tensor *y, *present, *states; // the last may be NULL
    float *scratch;               // a state and a row of it for each thread
} Recurrence;

static bool has_rows(const Recurrence *r, const Tensor *tensor, size_t width) {
    return shape_equal(&tensor->shape, &SHAPE(r->members, r->tokens, width));
}

static bool find_heads(Job *job, Recurrence *r) {
    int64_t queries = job_int(job, "q_num_heads"), keys = job_int(job, "kv_num_heads");
    int64_t values = job_int(job, "v_num_heads");
    REQUIRE(job,
            queries > 0 && keys > 0 && values >= 0 &&
                (values ? queries == keys && values % keys == 0 : queries % keys == 0),
            "the numbers of heads do not match");
    REQUIRE(job, r->q->shape.rank == 3 && r->v->shape.rank == 3, "the rank must be 3");
    r->members = (size_t)r->q->shape.dims[0];
    r->tokens = (size_t)r->q->shape.dims[1];
    r->query_heads = (size_t)queries;
    r->key_heads = (size_t)keys;
    r->state_heads = (size_t)(values ? values : keys);
    r->output_heads = (size_t)(values ? values : queries);
    r->key_size = (size_t)r->q->shape.dims[2] / r->query_heads;
    r->value_size = (size_t)r->v->shape.dims[2] / r->state_heads;
    REQUIRE(job,
            r->key_size && r->value_size && has_rows(r, r->q, r->query_heads * r->key_size) &&
                has_rows(r, r->k, r->key_heads * r->key_size) &&
                has_rows(r, r->v, r->state_heads * r->value_size),
            "the shapes of query, key and value do not match");
    return true;
}

static bool check_gates(Job *job, const Recurrence *r) {
    int rule = 0;
    if (!job_choice(job, "update_rule", "linear gated delta gated_delta", &rule))
        return false;
    REQUIRE(job, !r->decay == !(rule & RULE_GATED) && !r->beta == !(rule & RULE_DELTA),
            "decay and beta do not match the update_rule");
    REQUIRE(job,
            (!r->decay || has_rows(r, r->decay, r->state_heads) ||
             has_rows(r, r->decay, r->state_heads * r->key_size)) &&
                (!r->beta || has_rows(r, r->beta, r->state_heads) || has_rows(r, r->beta, 1)),
            "decay or beta has the wrong shape");
    return true;
}

// `row` takes the weighted sum of the state's rows.
static void read_state(const Recurrence *r, const float *state, const Tensor *weights, size_t start,
                       float *row) {
    memset(row, 0, r->value_size * sizeof *row);
    for (size_t i = 0; i < r->key_size; i++, state += r->value_size) {
        float weight = (float)cpu_real(weights, start + i);
        for (size_t j = 0; j < r->value_size; j++)
            row[j] += weight * state[j];
    }
}

// `token` counts through all members.
static void update_state(const Recurrence *r, size_t token, size_t head, float *state, float *row) {
    size_t place = token * r->state_heads + head, width = r->value_size;
    size_t key = (token * r->key_heads + head * r->key_heads / r->state_heads) * r->key_size;
    for (size_t i = 0; r->decay && i < r->key_size; i++) {
        bool shared = (size_t)r->decay->shape.dims[2] == r->state_heads;
        float kept = (float)exp(cpu_real(r->decay, shared ? place : place * r->key_size + i));
        for (size_t j = 0; j < width; j++)
            state[i * width + j] *= kept;
    }
    if (r->beta)
        read_state(r, state, r->k, key, row);
    for (size_t j = 0; j < width; j++) {
        double value = cpu_real(r->v, place * width + j);
        if (r->beta)
            value =
                cpu_real(r->beta, r->beta->shape.dims[2] == 1 ? token : place) * (value - row[j]);
        row[j] = (float)value;
    }
    for (size_t i = 0; i < r->key_size; i++) {
        float weight = (float)cpu_real(r->k, key + i);
        for (size_t j = 0; j < width; j++)
            state[i * width + j] += weight * row[j];
    }
}

static void store(Tensor *tensor, size_t index, const float *values, size_t count, double scale) {
    for (size_t i = 0; i < count; i++)
        cpu_set_real(tensor, index * count + i, scale * values[i]);
}

static void follow_states(const void *context, size_t from, size_t to) {
    const Recurrence *r = context;
    size_t area = r->key_size * r->value_size, readers = r->output_heads / r->state_heads;
    float *state = r->scratch + cpu_thread_place() * (area + r->value_size), *row = state + area;
    for (size_t item = from; item < to; item++) {
        size_t member = item / r->state_heads, head = item % r->state_heads;
        for (size_t i = 0; i < area; i++)
            state[i] = r->past ? (float)cpu_real(r->past, item * area + i) : 0;
        for (size_t token = member * r->tokens; token < (member + 1) * r->tokens; token++) {
            update_state(r, token, head, state, row);
            for (size_t reader = head * readers; reader < (head + 1) * readers; reader++) {
                size_t query = token * r->query_heads + reader * r->query_heads / r->output_heads;
                read_state(r, state, r->q, query * r->key_size, row);
                store(r->y, token * r->output_heads + reader, row, r->value_size, r->scale);
            }
            if (r->states)
                store(r->states, token * r->state_heads + head, state, area, 1);
        }
        store(r->present, item, state, area, 1);
    }
}

static bool linear_attention(Job *job) {
    Recurrence r = {.scale = node_float(job->node, "scale"),
                    .q = job_input(job, QUERY),
                    .k = job_input(job, KEY),
                    .v = job_input(job, VALUE),
                    .past = job_input(job, PAST_STATE),
                    .decay = job_input(job, DECAY),
                    .beta = job_input(job, BETA)};
    if (!find_heads(job, &r) || !check_gates(job, &r))
        return false;
    Shape state = SHAPE(r.members, r.state_heads, r.key_size, r.value_size);
    Shape states = SHAPE(r.members, r.tokens, r.state_heads, r.key_size, r.value_size);
    ElementType type = (r.past ? r.past : r.q)->type;
    int64_t width = 0;
    REQUIRE(job, !r.past || shape_equal(&r.past->shape, &state), "the state has the wrong shape");
    REQUIRE(job, checked_multiply(r.output_heads, r.value_size, &width), "the output is too large");
    if (!(r.y = job_output(job, 0, r.q->type, &SHAPE(r.members, r.tokens, width))) ||
        !(r.present = job_output(job, 1, type, &state)) ||
        (*node_output(job->node, 2) && !(r.states = job_output(job, 2, type, &states))))
        return false;
    if (!r.present->count)
        return true;
    Threads *threads = job->context->threads;
    size_t items = r.members * r.state_heads;
    double steps = 4 * (double)r.y->count * (double)r.key_size;
    r.scale = r.scale != 0 ? r.scale : 1 / sqrt((double)r.key_size);
    r.scratch = job_buffer(job, (r.key_size + 1) * r.value_size,
                           cpu_threads_count(threads) * sizeof(float));
    if (!r.scratch || !job_spend(job, steps))
        return false;
    cpu_parallel(threads, items, steps / 4 / (double)items, follow_states, &r);
    return true;
}

// The history of a channel and then its input, as one line.
typedef struct {
    const Tensor *past, *x; // the former may be NULL
    size_t history, length;
} Signal;

static double sample_of(const Signal *signal, size_t line, size_t at) {
    if (at >= signal->history)
        return cpu_real(signal->x, line * signal->length + at - signal->history);
    return signal->past ? cpu_real(signal->past, line * signal->history + at) : 0;
}

static bool causal_convolution(Job *job) {
    const Tensor *x = job_input(job, 0), *weights = job_input(job, 1), *bias = job_input(job, 2);
    const Tensor *past = job_input(job, 3);
    int64_t dilation = job_has(job, "dilation") ? job_int(job, "dilation") : 1, history = 0;
    int activated = 0;
    REQUIRE(job, x->shape.rank == 3 && weights->shape.rank == 3, "the rank must be 3");
    int64_t channels = x->shape.dims[1], taps = weights->shape.dims[2];
    REQUIRE(job, taps > 0 && dilation > 0 && checked_multiply(taps - 1, dilation, &history),
            "the kernel's size or dilation is out of range");
    Shape state = SHAPE(x->shape.dims[0], channels, history);
    REQUIRE(job,
            shape_equal(&weights->shape, &SHAPE(channels, 1, taps)) &&
                (!bias || shape_equal(&bias->shape, &SHAPE(channels))) &&
                (!past || shape_equal(&past->shape, &state)),
            "the shapes do not match");
    Tensor *y = job_choice(job, "activation", "none silu swish", &activated)
                    ? job_output(job, 0, x->type, &x->shape)
                    : NULL;
    Tensor *present = y ? job_output(job, 1, x->type, &state) : NULL;
    if (!present || !job_spend(job, (double)y->count * (double)taps))
        return false;
    Signal signal = {past, x, (size_t)history, (size_t)x->shape.dims[2]};
    for (size_t i = 0; i < y->count; i++) {
        size_t line = i / signal.length, time = i % signal.length,
               channel = line % (size_t)channels;
        double sum = bias ? cpu_real(bias, channel) : 0;
        for (size_t tap = 0; tap < (size_t)taps; tap++)
            sum += cpu_real(weights, channel * (size_t)taps + tap) *
                   sample_of(&signal, line, time + tap * (size_t)dilation);
        cpu_set_real(y, i, activated ? sum * cpu_sigmoid(sum) : sum);
    }
    for (size_t i = 0; i < present->count; i++)
        cpu_set_real(present, i,
                     sample_of(&signal, i / signal.history, signal.length + i % signal.history));
    return true;
}

const CpuOperator CPU_STATEFUL_OPERATORS[] = {
    {"LinearAttention", linear_attention},
    {"CausalConvWithState", causal_convolution},
    {0},
};
