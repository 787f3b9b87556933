// GroupQueryAttention, in which each member of the batch has a length of its own.
#include "oracle/operators/quantized/coarse.h"
#include "oracle/operators/transformer/attending.h"
#include "oracle/operators/transformer/quantized_cache.h"
#include "oracle/operators/transformer/rotation.h"

static const Rule UNUSUAL_FORM = {
    "grouped-query-form", BASIS_SILENT,
    "the text rules out these lengths or caches, though its formulas cover them",
    .permits_error = true};
static const Rule PRESENT_LENGTH = {
    "grouped-query-present-length", BASIS_SILENT,
    "the past is neither a whole buffer nor as long as the lengths say", .permits_error = true};

enum {
    IN_QUERY,
    IN_KEY,
    IN_VALUE,
    IN_PAST_KEY,
    IN_PAST_VALUE,
    IN_LAST_POSITIONS,
    IN_TOTAL,
    IN_COSINES,
    IN_SINES,
    IN_POSITIONS,
    IN_BIAS,
    IN_SINKS,
    IN_KEY_SCALE,
    IN_VALUE_SCALE,
    IN_QUERY_NORM,
    IN_KEY_NORM,
    IN_QUERY_LENGTHS,
};

typedef struct {
    const Allowed *queries, *keys, *values; // [batch, head, token, size]
    int64_t batch, tokens;
    int64_t total;    // no member has more tokens
    int64_t capacity; // the rows of the past
    int64_t window;   // or -1
    bool causal, slides;
    History *histories;
} Grouped;

static void take_operands(Call *call, Grouped *grouped) {
    const Allowed *query = call->inputs[IN_QUERY];
    const Allowed *key = call_input(call, IN_KEY), *value = call_input(call, IN_VALUE);
    int64_t heads = node_int(call->node, "num_heads"),
            shared = node_int(call->node, "kv_num_heads");
    REQUIRE(call, !key == !value, "'key' and 'value' do not come together");
    REQUIRE(call, heads > 0 && heads <= INT32_MAX && shared > 0 && shared <= heads,
            "the numbers of heads are out of range");
    call_require_rank(call, IN_QUERY, 3);
    grouped->batch = query->shape.dims[0];
    grouped->tokens = query->shape.dims[1];
    if (!key) {
        const Allowed *all = call_split_heads(call, query, heads + 2 * shared);
        grouped->queries = call_sliced(call, all, 1, 0, heads, 1);
        grouped->keys = call_sliced(call, all, 1, heads, shared, 1);
        grouped->values = call_sliced(call, all, 1, heads + shared, shared, 1);
        return;
    }
    call_require_shape(call, IN_KEY,
                       &SHAPE(grouped->batch, key->shape.dims[1], key->shape.dims[2]));
    call_require_shape(call, IN_VALUE, &key->shape);
    if (key->shape.dims[1] != grouped->tokens)
        call_beyond(call, "the text does not place queries among another number of new keys");
    grouped->queries = call_split_heads(call, query, heads);
    grouped->keys = call_split_heads(call, key, shared);
    grouped->values = call_split_heads(call, value, shared);
}

static void take_attributes(Call *call, Grouped *grouped) {
    const Allowed *past = call_input(call, IN_PAST_KEY);
    REQUIRE(call, !past == !call_input(call, IN_PAST_VALUE),
            "past_key and past_value do not come together");

    call_require_rank(call, IN_PAST_KEY, 4);
    if (past)
        call_require_shape(call, IN_PAST_VALUE, &past->shape);
    int64_t causal = node_int(call->node, "causal");
    grouped->capacity = past ? past->shape.dims[2] : 0;
    grouped->window = node_int(call->node, "local_window_size");
    grouped->slides = node_int(call->node, "sliding_window_cache");
    grouped->causal = causal;
    REQUIRE(call, causal == 0 || causal == 1, "causal is neither 0 nor 1");
    REQUIRE(call, grouped->window == -1 || (causal && grouped->window > 0),
            "local_window_size is not positive, or there is no causal mask");
    REQUIRE(call, !grouped->slides || (grouped->window > 0 && grouped->capacity >= grouped->window),
            "a sliding cache needs a window that fits into it");
}

// The token in the first row of a cache that has taken so many. A sliding one evicts in batches.
static int64_t first_resident(const Grouped *grouped, int64_t taken) {
    if (!grouped->slides || taken <= grouped->capacity)
        return 0;
    int64_t evicted = grouped->capacity - grouped->window + 1;
    return (taken - grouped->capacity + evicted - 1) / evicted * evicted;
}

static void take_lengths(Call *call, Grouped *grouped) {
    const Allowed *counts = call_input(call, IN_QUERY_LENGTHS),
                  *lasts = call->inputs[IN_LAST_POSITIONS];
    int64_t tokens = grouped->tokens, longest = 0;
    // Exporters keep the axis that they summed a mask over, or drop that of a batch of one.
    if (!shape_equal(&lasts->shape, &SHAPE(grouped->batch, 1)) &&
        (lasts->shape.rank || grouped->batch != 1))
        call_require_shape(call, IN_LAST_POSITIONS, &SHAPE(grouped->batch));
    call_require_shape(call, IN_QUERY_LENGTHS, &SHAPE(grouped->batch));
    REQUIRE(call, !counts || (grouped->causal && call_input(call, IN_PAST_KEY)),
            "query_seqlens needs a causal mask and a past");
    grouped->total = (int64_t)call_scalar(call, call->inputs[IN_TOTAL]);
    REQUIRE(call, grouped->total > 0 && (grouped->total >= tokens || (counts && grouped->slides)),
            "total_sequence_length is less than the new tokens, or than 1");
    Integers last = call_integers(call, lasts),
             valid = counts ? call_integers(call, counts) : (Integers){0};
    grouped->histories = SCRATCH(call, History, last.count);
    for (size_t i = 0; i < last.count; i++) {
        int64_t total = last.items[i] + 1, fresh = counts ? valid.items[i] : LESSER(tokens, total);
        REQUIRE(call, total >= 1 && total <= grouped->total, "seqlens_k is out of range");
        REQUIRE(call, fresh >= 0 && fresh <= LESSER(tokens, total),
                "query_seqlens is out of range");
        REQUIRE(call,
                !counts || grouped->slides ||
                    total - fresh + tokens <= GREATER(grouped->total, grouped->capacity),
                "the cache has no room for the padded chunk");
        grouped->histories[i] =
            (History){first_resident(grouped, total - fresh), total - fresh, total};
        longest = GREATER(longest, total);
    }
    if (!counts && (longest != grouped->total ||
                    (grouped->batch > 1 && tokens > 1 && grouped->total > tokens)))
        call_excuse(call, &UNUSUAL_FORM);
    if (!counts && !grouped->slides && grouped->capacity < grouped->total &&
        grouped->capacity != grouped->total - tokens)
        call_doubt(call, &PRESENT_LENGTH);
}

static const Allowed *normalized(Call *call, const Allowed *x, size_t index, const char *epsilon) {
    call_require_shape(call, index, &SHAPE(x->shape.dims[3]));
    float own =
        node_float(call->node, node_attribute(call->node, epsilon) ? epsilon : "qk_norm_epsilon");
    return APPLY_WITH(call, "RMSNormalization", ATTRIBUTES(float_attribute("epsilon", own)), x,
                      call->inputs[index]);
}

static const Allowed *positions_of(Call *call, const Grouped *grouped) {
    const Allowed *given = call_input(call, IN_POSITIONS);
    call_require_shape(call, IN_POSITIONS, &SHAPE(grouped->batch, grouped->tokens));
    bool first_prompt = grouped->total == grouped->tokens && !call_input(call, IN_QUERY_LENGTHS);
    if (given && (!first_prompt || !given->count))
        return given;
    int64_t offset = given ? call_integers(call, given).items[0] : 0;
    int64_t *starts = SCRATCH(call, int64_t, (size_t)grouped->batch);
    for (int64_t i = 0; i < grouped->batch; i++)
        starts[i] = given ? offset : grouped->histories[i].past;
    return call_counted_positions(call, starts, grouped->batch, grouped->tokens);
}

static void rotate(Call *call, Grouped *grouped) {
    const Allowed *cosines = call_input(call, IN_COSINES), *sines = call_input(call, IN_SINES);
    REQUIRE(call, cosines && sines, "do_rotary comes without its caches");
    call_require_rank(call, IN_COSINES, 2);
    // Exporters turn only a part of each head by narrower caches.
    if (cosines->shape.dims[1] != grouped->keys->shape.dims[3] / 2 ||
        cosines->shape.dims[0] < grouped->total)
        call_excuse(call, &UNUSUAL_FORM);
    const Allowed *positions = positions_of(call, grouped);
    bool interleaved = node_int(call->node, "rotary_interleaved");
    grouped->queries =
        call_rotated(call, grouped->queries, 0, cosines, sines, positions, interleaved);
    grouped->keys = call_rotated(call, grouped->keys, 0, cosines, sines, positions, interleaved);
}

static void take_sights(const Grouped *grouped, Sight *sights) {
    for (int64_t row = 0; row < grouped->batch * grouped->tokens; row++) {
        History history = grouped->histories[row / grouped->tokens];
        int64_t position = history.past + row % grouped->tokens;
        int64_t end = grouped->causal ? LESSER(position + 1, history.total) : history.total;
        sights[row] = (Sight){.first = grouped->window > 0 ? GREATER(end - grouped->window, 0) : 0,
                              .end = end,
                              .other_end = end,
                              .count = history.total,
                              .open = position >= history.total ? &RULE_UNUSED_PART : NULL};
    }
}

// A query may meet the codes of a quantized cache before their scale does.
static void allow_unscaled_keys(const Grouped *grouped, Sight *sights) {
    enum { LARGEST_CODE = 128 };
    const Allowed *queries = grouped->queries;
    const int64_t *dims = queries->shape.dims;
    size_t next = 0;
    for (int64_t member = 0; queries->count && member < dims[0]; member++) {
        for (int64_t row = 0; row < dims[1] * dims[2]; row++) {
            Number reach = 0;
            for (int64_t i = 0; i < dims[3]; i++)
                reach += LARGEST_CODE * fabsl(allowed_get(queries, next++).nominal);
            if (isfinite(reach) && reach > FLT_MAX)
                sights[member * dims[2] + row % dims[2]].open = &RULE_SUMMED_APART;
        }
    }
}

static const Allowed *sinks_of(Call *call, const Grouped *grouped) {
    Shape shape = SHAPE(grouped->queries->shape.dims[1]);
    call_require_shape(call, IN_SINKS, &shape);
    if (call_input(call, IN_SINKS) || node_int(call->node, "smooth_softmax") != 1)
        return call_input(call, IN_SINKS);
    return call_concrete(call, grouped->queries->type, &shape, NULL);
}

static void give_present(Call *call, const Grouped *grouped, size_t output, const Cache *cache) {
    if (!call_wants_output(call, output))
        return;
    int64_t *starts = SCRATCH(call, int64_t, (size_t)grouped->batch);
    for (int64_t i = 0; i < grouped->batch; i++)
        starts[i] = first_resident(grouped, grouped->histories[i].total);
    int64_t rows = grouped->slides ? grouped->capacity : GREATER(grouped->capacity, grouped->total);
    call_set_output(call, output, call_present(call, cache, starts, rows));
}

static void run_grouped_query(Call *call) {
    Grouped grouped = {0};
    take_operands(call, &grouped);
    take_attributes(call, &grouped);
    take_lengths(call, &grouped);
    REQUIRE(call, !call_input(call, IN_QUERY_NORM) == !call_input(call, IN_KEY_NORM),
            "q_norm_weight and k_norm_weight do not come together");
    if (call_input(call, IN_QUERY_NORM)) {
        grouped.queries = normalized(call, grouped.queries, IN_QUERY_NORM, "q_norm_epsilon");
        grouped.keys = normalized(call, grouped.keys, IN_KEY_NORM, "k_norm_epsilon");
    }
    if (node_int(call->node, "do_rotary"))
        rotate(call, &grouped);
    CacheForms keys = call_cache_forms(
        call, &(Cache){call_input(call, IN_PAST_KEY), grouped.keys, grouped.histories},
        call_input(call, IN_KEY_SCALE), node_string(call->node, "k_quant_type"));
    CacheForms values = call_cache_forms(
        call, &(Cache){call_input(call, IN_PAST_VALUE), grouped.values, grouped.histories},
        call_input(call, IN_VALUE_SCALE), node_string(call->node, "v_quant_type"));
    give_present(call, &grouped, OUT_PRESENT_KEYS, &keys.stored);
    give_present(call, &grouped, OUT_PRESENT_VALUES, &values.stored);
    Attending attending = call_attending(call, grouped.queries,
                                         call_cache_rows(call, &keys.read, NULL, grouped.total),
                                         call_cache_rows(call, &values.read, NULL, grouped.total));
    take_sights(&grouped, attending.sights);
    if (call_input(call, IN_KEY_SCALE))
        allow_unscaled_keys(&grouped, attending.sights);
    attending_take_bias(call, &attending, call_input(call, IN_BIAS));
    attending.sinks = sinks_of(call, &grouped);
    attending.softcap = node_float(call->node, "softcap");
    int64_t stage = node_int(call->node, "qk_output");
    REQUIRE(call,
            stage >= SHOWS_NOTHING && stage <= SHOWS_WEIGHTS &&
                !stage == !call_wants_output(call, OUT_SCORES),
            "qk_output does not fit the outputs");
    attending.shown = (Shown)stage;
    call_attend(call, &attending);
}

const Operator GROUPED_QUERY_OPERATORS[] = {
    {"GroupQueryAttention", run_grouped_query},
    {0},
};
