// Attention. Up to opset 27 the releases of ONNX disagree on masks, so each query is
// worked out under every reading that applies, and the results are united.
#include "oracle/functions.h"
#include "oracle/operators/algebra/softmax.h"
#include "oracle/operators/algebra/weighing.h"
#include "oracle/operators/attention/heads.h"

static const Rule MASK_ORDER = {"attention-mask-order", BASIS_SILENT,
                                "releases of ONNX apply the mask before softcap or after it"};
static const Rule CAUSAL_ALIGNMENT = {
    "attention-causal-alignment", BASIS_SILENT,
    "with a cache, the causal mask started at the first key until onnx 1.23 corrected that"};
static const Rule NEGATIVE_SCALE = {
    "attention-negative-scale", BASIS_SILENT,
    "the text applies the root of the scale to each factor, and a negative one has none",
    .permits_error = true};
static const Rule SHORT_MASK = {"attention-short-mask", BASIS_SILENT,
                                "a mask for one key may be broadcast or padded"};
static const Rule MASKED_ROW = {"attention-masked-row", BASIS_SILENT,
                                "a query that sees no key gave NaN until onnx 1.23 made that zero"};
static const Rule UNUSUAL_MASK = {
    "attention-unusual-mask", BASIS_SILENT,
    "the text rules out a mask that the operator's types or its function body admit",
    .permits_error = true};

enum { IN_QUERY, IN_KEY, IN_VALUE, IN_MASK, IN_PAST_KEY, IN_PAST_VALUE, IN_KEY_COUNTS };
enum { OUT_Y, OUT_KEYS, OUT_VALUES, OUT_SCORES };

enum { STEPS_PER_WEIGHT = 32 }; // for the exponentials of softmax

// The values of qk_matmul_output_mode.
enum { STAGE_PRODUCT, STAGE_FIRST, STAGE_SECOND, STAGE_WEIGHTS, STAGE_COUNT };

// A reading is a set of departures from the newest text.
enum {
    MASK_FIRST = 1,
    OTHER_ALIGNMENT = 2,
    BROADCAST_MASK = 4,
    READING_COUNT = 8,
};

typedef struct {
    const Arithmetic *math, *softmax_math, *value_math;
    Heads queries, keys, values, results; // keys and values include the past
    size_t group_size, past_length;
    Cell scale, root_scale, softcap;
    bool causal, broadcasts_mask;
    bool has_errata;     // some release of ONNX had other rules for its masks
    int64_t left, right; // how far a query sees to each side; -1 if there is no bound
    const Allowed *mask;
    const size_t *mask_rows;   // for each query, its row of the mask
    size_t mask_length;        // of a row
    const int64_t *key_counts; // for each member of the batch, or NULL
    unsigned departures;       // those that could make a difference
    int shown_stage;
    Allowed *y, *scores;       // the second is NULL unless it is wanted
    Cell *stages[STAGE_COUNT]; // for the query in hand, a cell for each key
    Cell *logits;              // the same, as softmax takes them
} Attention;

typedef struct {
    size_t index, member, head, token;
} Query;

// The scale applies to the product, or its root to each factor, which overflows elsewhere.
static Cell scaled_product(const Attention *attention, const Cell *query, const Cell *key) {
    const Arithmetic *math = attention->math;
    Sum plain = sum_begin(math), scaled = sum_begin(math);
    sum_add_dot(&plain, query, key, attention->keys.size);
    for (size_t i = 0; i < attention->keys.size; i++)
        sum_add_product(&scaled, cell_multiply(math, query[i], attention->root_scale),
                        cell_multiply(math, key[i], attention->root_scale));
    return cell_union(cell_multiply(math, sum_end(&plain), attention->scale), sum_end(&scaled));
}

static Cell capped(const Attention *attention, Cell score) {
    const Arithmetic *math = attention->math;
    Cell cap = attention->softcap;
    if (cap.nominal == 0)
        return score;
    Cell bent =
        cell_multiply(math, cell_function(math, FUNCTION_TANH, cell_divide(math, score, cap)), cap);
    // A cap that is not positive may count as none.
    return cap.nominal > 0 ? bent : cell_union(bent, score);
}

// A query's place among the keys. With a cache that is kept outside, the queries are aligned with
// the last keys that are not padding.
static Number position_of(const Attention *attention, Query query, unsigned reading) {
    if (reading & OTHER_ALIGNMENT)
        return (Number)query.token;
    if (!attention->key_counts)
        return (Number)query.token + attention->past_length;
    return (Number)query.token + attention->key_counts[query.member] - attention->queries.tokens;
}

static bool is_out_of_sight(const Attention *attention, Query query, size_t key, unsigned reading) {
    Number ahead = key - position_of(attention, query, reading);
    return (attention->causal && ahead > 0) ||
           (attention->right >= 0 && ahead > attention->right) ||
           (attention->left >= 0 && -ahead > attention->left) ||
           (attention->key_counts && (int64_t)key >= attention->key_counts[query.member]);
}

static Cell bias_of(const Attention *attention, Query query, size_t key, unsigned reading) {
    const Allowed *mask = attention->mask;
    Cell bias = cell_exact(0), barred = cell_exact(-INFINITY);
    size_t column = attention->broadcasts_mask || reading & BROADCAST_MASK ? 0 : key;
    if (mask && column >= attention->mask_length) {
        bias = barred;
    } else if (mask) {
        Cell given =
            allowed_get(mask, attention->mask_rows[query.index] * attention->mask_length + column);
        bias = mask->type == TYPE_BOOL ? cell_select(given, bias, barred)
                                       : cell_round(attention->math, given);
    }
    if (is_out_of_sight(attention, query, key, reading))
        return cell_union(cell_add(attention->math, bias, barred), barred);
    return bias;
}

// A key that is masked out may be skipped, even if its score is NaN.
static Cell biased(const Attention *attention, Cell score, Cell bias) {
    if (cell_is(bias, 0))
        return score;
    Cell sum = cell_add(attention->math, score, bias);
    return bias.low == -INFINITY ? cell_union(sum, cell_exact(-INFINITY)) : sum;
}

// Scores and weights pass through both the inputs' type and that of softmax_precision.
static void take_softmax(const Attention *attention) {
    const Arithmetic *outer = attention->math, *inner = attention->softmax_math;
    const Cell *scores = attention->stages[STAGE_SECOND];
    Cell *weights = attention->stages[STAGE_WEIGHTS];
    size_t count = attention->keys.tokens;
    for (size_t key = 0; key < count; key++)
        attention->logits[key] = inner == outer ? scores[key] : cell_round(inner, scores[key]);
    cells_softmax(coarser_math(outer, inner), attention->logits, count, weights);
    for (size_t key = 0; inner != outer && key < count; key++)
        weights[key] = cell_round(outer, cell_round(inner, weights[key]));
}

// A weight or a result of a query that sees no key.
static Cell unseeing(const Attention *attention) {
    return attention->has_errata ? cell_under(&MASKED_ROW, cell_union(cell_exact(0), cell_nan()))
                                 : cell_exact(0);
}

static void weigh_keys(const Attention *attention, Query query, unsigned reading) {
    Cell *const *stages = attention->stages;
    size_t count = attention->keys.tokens;
    bool sees_a_key = false, may_see_a_key = false;
    for (size_t key = 0; key < count; key++) {
        Cell bias = bias_of(attention, query, key, reading), score = stages[STAGE_PRODUCT][key];
        sees_a_key |= bias.low > -INFINITY;
        may_see_a_key |= !cell_is(bias, -INFINITY);
        score = reading & MASK_FIRST ? biased(attention, score, bias) : capped(attention, score);
        stages[STAGE_FIRST][key] = score;
        score = reading & MASK_FIRST ? capped(attention, score) : biased(attention, score, bias);
        stages[STAGE_SECOND][key] = score;
    }
    take_softmax(attention);
    // A mask that is capped hides no key.
    if (sees_a_key || (reading & MASK_FIRST && attention->softcap.nominal != 0))
        return;
    for (Cell *weight = stages[STAGE_WEIGHTS]; weight < stages[STAGE_WEIGHTS] + count; weight++)
        *weight = may_see_a_key ? cell_union(*weight, unseeing(attention)) : unseeing(attention);
}

static const Rule *rule_of_reading(unsigned reading) {
    return reading & BROADCAST_MASK    ? &SHORT_MASK
           : reading & OTHER_ALIGNMENT ? &CAUSAL_ALIGNMENT
                                       : &MASK_ORDER;
}

// The newest reading comes first, and gives the nominal value.
static void record(Allowed *tensor, size_t index, Cell cell, unsigned reading) {
    if (reading) {
        Cell earlier = tensor->cells[index];
        bool departs = cell.nominal < earlier.low || cell.nominal > earlier.high;
        cell = cell_union(earlier, cell);
        cell = departs ? cell_under(rule_of_reading(reading), cell) : cell;
    }
    allowed_put(tensor, index, cell);
}

static void attend(const Attention *attention, Query query) {
    size_t count = attention->keys.tokens, shared = query.head / attention->group_size;
    size_t offset = heads_offset(&attention->results, query.member, query.head, query.token);
    const Cell *vector = heads_vector(&attention->queries, query.member, query.head, query.token);
    for (size_t key = 0; key < count; key++)
        attention->stages[STAGE_PRODUCT][key] = scaled_product(
            attention, vector, heads_vector(&attention->keys, query.member, shared, key));
    for (unsigned reading = 0; reading < READING_COUNT; reading++) {
        if (reading & ~attention->departures)
            continue;
        weigh_keys(attention, query, reading);
        for (size_t key = 0; attention->scores && key < count; key++)
            record(attention->scores, query.index * count + key,
                   attention->stages[attention->shown_stage][key], reading);
        for (size_t i = 0; i < attention->values.size; i++) {
            Sum sum = sum_begin(attention->value_math);
            for (size_t key = 0; key < count; key++)
                sum_add_weighted(&sum, attention->stages[STAGE_WEIGHTS][key],
                                 heads_vector(&attention->values, query.member, shared, key)[i]);
            record(attention->y, offset + i, count ? sum_end(&sum) : unseeing(attention), reading);
        }
    }
}

// The past and the new keys or values together, which are also an output.
static Heads with_past(Call *call, size_t output, const Heads *fresh, const Allowed *past) {
    Heads earlier = past ? call_heads(call, past, "kv_num_heads") : (Heads){0}, all = *fresh;
    REQUIRE(call,
            !past || (!earlier.packed && earlier.batch == all.batch && earlier.heads == all.heads &&
                      earlier.size == all.size),
            "the past does not match the new keys and values");
    all.packed = false;
    all.tokens += earlier.tokens;
    Shape shape = heads_shape(call, &all);
    Allowed *present = call_output(call, output, call_output_type(call, output), &shape);
    for (size_t i = 0; i < present->count; i++) {
        size_t token = i / all.size % all.tokens, row = i / all.size / all.tokens;
        bool old = token < earlier.tokens;
        present->cells[i] = heads_vector(old ? &earlier : fresh, row / all.heads, row % all.heads,
                                         old ? token : token - earlier.tokens)[i % all.size];
    }
    all.cells = present->cells;
    return all;
}

static void take_operands(Call *call, Attention *attention) {
    const Allowed *past_keys = call_input(call, IN_PAST_KEY);
    const Allowed *past_values = call_input(call, IN_PAST_VALUE);
    REQUIRE(call, !past_keys == !past_values, "past_key and past_value do not come together");
    Heads keys = call_heads(call, call->inputs[IN_KEY], "kv_num_heads");
    Heads values = call_heads(call, call->inputs[IN_VALUE], "kv_num_heads");
    attention->queries = call_heads(call, call->inputs[IN_QUERY], "q_num_heads");
    attention->group_size = call_group_size(call, &attention->queries, &keys, &values);
    attention->keys = with_past(call, OUT_KEYS, &keys, past_keys);
    attention->values = with_past(call, OUT_VALUES, &values, past_values);
    REQUIRE(call, attention->keys.tokens == attention->values.tokens,
            "past_key and past_value differ in length");
    // The body repeats the heads by a Reshape, in which a 0 copies another dimension.
    if (!attention->keys.tokens || !keys.size || !values.size)
        call_excuse(call, &RULE_EMPTY_IN_BODY);
    attention->past_length = attention->keys.tokens - keys.tokens;
    attention->results = attention->queries;
    attention->results.size = values.size;
}

static void take_attributes(Call *call, Attention *attention) {
    const Node *node = call->node;
    const Arithmetic *math = attention->math = call->inputs[IN_QUERY]->math;
    attention->value_math = coarser_math(math, call->inputs[IN_VALUE]->math);
    int64_t precision = node_attribute(node, "softmax_precision")
                            ? node_int(node, "softmax_precision")
                            : math->type;
    REQUIRE(call, type_is_valid(precision) && type_set_has(FLOAT_TYPES, (ElementType)precision),
            "softmax_precision names no float type");
    attention->softmax_math = call_math(call, (ElementType)precision);
    Cell scale = node_attribute(node, "scale") ? cell_exact(node_float(node, "scale"))
                                               : call_default_scale(call, attention->keys.size);
    attention->scale = cell_round(math, scale);
    if (scale.nominal < 0)
        call_excuse(call, &NEGATIVE_SCALE);
    // The function body takes this root in float32 too.
    attention->root_scale = cell_round(math, cell_sqrt(call_math(call, TYPE_FLOAT32), scale));
    attention->softcap = cell_constant(math, node_float(node, "softcap"));
    attention->causal = node_int(node, "is_causal");
    attention->left = call->version < 25 ? -1 : node_int(node, "left_window_size");
    attention->right = call->version < 25 ? -1 : node_int(node, "right_window_size");
    // Version 25 came late: up to onnx 1.22, opsets 25 to 27 had version 24, which has no windows.
    attention->has_errata =
        call->evaluation->opset < 28 && attention->left < 0 && attention->right < 0;
    REQUIRE(call, attention->left >= -1 && attention->right >= -1, "a window size is below -1");
    int64_t stage = node_int(node, "qk_matmul_output_mode");
    REQUIRE(call, stage >= 0 && stage < STAGE_COUNT, "qk_matmul_output_mode is unknown");
    attention->shown_stage = (int)stage;
}

static void take_mask(Call *call, Attention *attention, const Shape *scores) {
    const Allowed *mask = attention->mask = call_input(call, IN_MASK);
    if (!mask)
        return;
    Shape rows = mask->shape;
    size_t length = attention->mask_length = rows.rank ? (size_t)rows.dims[--rows.rank] : 1;
    bool pads = call->version >= 24 && mask->shape.rank;
    REQUIRE(call,
            length == 1 ||
                (pads ? length <= attention->keys.tokens : length == attention->keys.tokens),
            "the mask does not fit the number of keys");
    attention->mask_rows = call_broadcast_offsets(
        call, &rows, &SHAPE(scores->dims[0], scores->dims[1], scores->dims[2]));
    attention->broadcasts_mask = length == 1 && !pads;
    if (length == 1 && pads && attention->keys.tokens > 1)
        attention->departures |= BROADCAST_MASK;
    if ((mask->type != TYPE_BOOL && mask->type != attention->math->type) ||
        (attention->causal && call->version < 24))
        call_excuse(call, &UNUSUAL_MASK);
}

static void take_key_counts(Call *call, Attention *attention) {
    const Allowed *given = call_input(call, IN_KEY_COUNTS);
    if (!given)
        return;
    REQUIRE(call, !call_input(call, IN_PAST_KEY), "nonpad_kv_seqlen comes with a past");
    REQUIRE(call, shape_equal(&given->shape, &SHAPE((int64_t)attention->keys.batch)),
            "nonpad_kv_seqlen is not one count for each member of the batch");
    Integers counts = call_integers(call, given);
    FOR_EACH (count, counts) {
        if (*count < 0 || *count > (int64_t)attention->keys.tokens)
            call_doubt(call, &RULE_INDEX_RANGE);
        if (attention->mask && *count > (int64_t)attention->mask_length)
            call_excuse(call, &UNUSUAL_MASK);
    }
    attention->key_counts = counts.items;
}

static void note_departures(Attention *attention) {
    if (!attention->has_errata)
        return;
    bool masked = attention->mask || attention->causal || attention->key_counts;
    bool has_cap = attention->softcap.nominal != 0;
    bool shows_first = attention->scores && attention->shown_stage == STAGE_FIRST;
    // A mask that is capped no longer hides its keys, which no careful runtime would accept.
    if (shows_first ? masked || has_cap : masked && has_cap && !attention->math->careful)
        attention->departures |= MASK_FIRST;
    if (attention->causal && (attention->past_length || attention->key_counts))
        attention->departures |= OTHER_ALIGNMENT;
}

static void run_attention(Call *call) {
    Attention attention = {0};
    take_operands(call, &attention);
    take_attributes(call, &attention);
    const Heads *queries = &attention.queries;
    size_t key_count = attention.keys.tokens;
    Shape shape = heads_shape(call, &attention.results);
    Shape scores = SHAPE((int64_t)queries->batch, (int64_t)queries->heads, (int64_t)queries->tokens,
                         (int64_t)key_count);
    attention.y = call_output(call, OUT_Y, attention.math->type, &shape);
    if (call_wants_output(call, OUT_SCORES))
        attention.scores = call_output(call, OUT_SCORES, attention.math->type, &scores);
    take_mask(call, &attention, &scores);
    take_key_counts(call, &attention);
    note_departures(&attention);
    if (!attention.y->count && !(attention.scores && attention.scores->count))
        return;
    size_t query_count = shape_span(&scores, 0, 3);
    call_spend(call, (Number)query_count * key_count *
                         (1 << __builtin_popcount(attention.departures)) *
                         (4 * (Number)queries->size + attention.values.size + STEPS_PER_WEIGHT));
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        attention.stages[stage] = SCRATCH(call, Cell, key_count);
    attention.logits = SCRATCH(call, Cell, key_count);
    for (size_t i = 0; i < query_count; i++) {
        size_t row = i / queries->tokens;
        attend(&attention,
               (Query){i, row / queries->heads, row % queries->heads, i % queries->tokens});
    }
}

const Operator ATTENTION_OPERATORS[] = {
    {"Attention", run_attention},
    {0},
};
