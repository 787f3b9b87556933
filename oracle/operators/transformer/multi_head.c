// Attention and QAttention, which project their input, and MultiHeadAttention and its form for
// decoders, which are given queries, keys and values.
#include "oracle/operators/transformer/caches.h"
#include "oracle/operators/transformer/key_masks.h"

static const Rule PROJECTED_BIAS = {
    "attention-projected-bias", BASIS_SILENT,
    "keys and values in the form of a cache may or may not have had their bias"};

static const Rule CACHE_HEAD_SIZE = {"attention-cache-head-size", BASIS_UNDEFINED,
                                     "the text gives past keys and past values one head size",
                                     .permits_error = true};

typedef struct {
    const Allowed *queries, *keys, *values; // [batch, head, token, size]
    const Allowed *past_keys, *past_values; // may be NULL
    bool shares_buffer;
    const Allowed *mask;
    const Allowed *present_keys, *present_values; // the results
} Operands;

// The tokens in the past, which fill only a part of a shared buffer.
static int64_t past_length(Call *call, const Operands *operands) {
    REQUIRE(call, !operands->past_keys == !operands->past_values,
            "past_key and past_value do not come together");
    if (!operands->past_keys)
        return 0;
    int64_t rows = operands->past_keys->shape.dims[2];
    REQUIRE(call, rows == operands->past_values->shape.dims[2],
            "past_key and past_value differ in length");
    if (operands->past_keys->shape.dims[3] != operands->past_values->shape.dims[3])
        call_excuse(call, &CACHE_HEAD_SIZE);
    if (!operands->shares_buffer)
        return rows;
    const Allowed *given = call_named_input(call, "past_sequence_length");
    REQUIRE(call, given, "a shared buffer comes without past_sequence_length");
    int64_t length = (int64_t)call_scalar(call, given);
    REQUIRE(call, length >= 0 && length <= rows - operands->keys->shape.dims[2],
            "the shared buffer has no room for the past and the new tokens");
    return length;
}

// In a beam search, each past token of a beam may lie in the cache of another.
static const size_t *beam_owners(Call *call, const Operands *operands, int64_t past) {
    const Allowed *table = call_named_input(call, "cache_indirection");
    const Allowed *width = call_named_input(call, "beam_width");
    if (!table || !operands->past_keys) {
        REQUIRE(call, !width || !operands->past_keys || call_scalar(call, width) == 1,
                "beams come without cache_indirection");
        return NULL;
    }
    int64_t batch = operands->past_keys->shape.dims[0], rows = operands->past_keys->shape.dims[2];
    int64_t beams = table->shape.rank == 3 ? table->shape.dims[1] : 0;
    REQUIRE(call,
            operands->shares_buffer && beams > 0 && batch % beams == 0 &&
                shape_equal(&table->shape, &SHAPE(batch / beams, beams, rows)),
            "cache_indirection does not fit a shared buffer");
    if (schema_input_index(call->node->schema, "beam_width") >= 0)
        REQUIRE(call, beams == (width ? call_scalar(call, width) : 1),
                "cache_indirection does not fit beam_width");
    Integers listed = call_integers(call, table);
    size_t *owners = SCRATCH(call, size_t, listed.count);
    for (int64_t i = 0; i < (int64_t)listed.count; i++) {
        int64_t beam = i % rows < past ? listed.items[i] : 0;
        if (beam < 0 || beam >= beams)
            call_doubt(call, &RULE_INDEX_RANGE);
        owners[i] = (size_t)(i / rows / beams * beams + wrap_position(beam, beams));
    }
    return owners;
}

static void attend_over_cache(Call *call, Operands *operands) {
    int64_t batch = operands->keys->shape.dims[0], past = past_length(call, operands), total = 0;
    REQUIRE(call, checked_add(past, operands->keys->shape.dims[2], &total), "the past is too long");
    REQUIRE(call,
            operands->values->shape.dims[0] == batch &&
                operands->values->shape.dims[2] == total - past,
            "keys and values differ in batch size or length");
    History *histories = SCRATCH(call, History, (size_t)batch);
    for (int64_t i = 0; i < batch; i++)
        histories[i] = (History){0, past, total};
    Cache keys = {operands->past_keys, operands->keys, histories};
    Cache values = {operands->past_values, operands->values, histories};
    int64_t rows =
        operands->past_keys && operands->shares_buffer ? keys.past->shape.dims[2] : total;
    if (call->output_count > OUT_PRESENT_KEYS) {
        operands->present_keys = call_present(call, &keys, NULL, rows);
        operands->present_values = call_present(call, &values, NULL, rows);
    }
    keys.owners = values.owners = beam_owners(call, operands, past);
    Attending attending = call_attending(
        call, operands->queries, keys.past ? call_cache_rows(call, &keys, NULL, total) : keys.fresh,
        values.past ? call_cache_rows(call, &values, NULL, total) : values.fresh);
    attending_take_masks(call, &attending, operands->mask, past);
    attending_take_bias(call, &attending, call_named_input(call, "attention_bias"));
    attending.shown = call_wants_output(call, OUT_SCORES) ? SHOWS_EITHER : SHOWS_NOTHING;
    call_attend(call, &attending);
}

// The widths of queries, keys and values, which lie side by side in `width` columns.
static Integers hidden_sizes(Call *call, int64_t width) {
    Integers sizes = node_ints(call->node, "qkv_hidden_sizes");
    int64_t thirds[] = {width / 3, width / 3, width / 3};
    if (!sizes.count)
        sizes = (Integers){arena_copy(call->arena, thirds, sizeof thirds), COUNT_OF(thirds)};
    REQUIRE(call,
            sizes.count == 3 && sizes.items[0] > 0 && sizes.items[1] > 0 && sizes.items[2] > 0 &&
                (Number)sizes.items[0] + sizes.items[1] + sizes.items[2] == width,
            "the hidden sizes of queries, keys and values do not add up");
    return sizes;
}

static Operands side_by_side(Call *call, const Allowed *all) {
    const int64_t *sizes = hidden_sizes(call, all->shape.dims[2]).items;
    int64_t heads = node_int(call->node, "num_heads");
    return (Operands){
        call_split_heads(call, call_sliced(call, all, 2, 0, sizes[0], 1), heads),
        call_split_heads(call, call_sliced(call, all, 2, sizes[0], sizes[1], 1), heads),
        call_split_heads(call, call_sliced(call, all, 2, sizes[0] + sizes[1], sizes[2], 1), heads)};
}

// One of the tensors that are stacked along an axis.
static const Allowed *unstacked(Call *call, const Allowed *x, int axis, int64_t position) {
    Shape shape = shape_reduced(&x->shape, axis_span(axis, axis + 1), false);
    return call_reshaped(call, call_sliced(call, x, axis, position, 1, 1), &shape);
}

static const Allowed *stacked_present(Call *call, const Operands *operands) {
    const int64_t *dims = operands->present_keys->shape.dims;
    REQUIRE(call, shape_equal(&operands->present_keys->shape, &operands->present_values->shape),
            "keys and values of different sizes have no common state");
    Allowed *both = CLONE(
        call->arena, call_reshaped(call,
                                   APPLY_WITH(call, "Concat", ATTRIBUTES(int_attribute("axis", 0)),
                                              operands->present_keys, operands->present_values),
                                   &SHAPE(2, dims[0], dims[1], dims[2], dims[3])));
    both->opened = operands->present_keys->opened;
    return both;
}

static void project_and_attend(Call *call, const Allowed *x, const Allowed *weights) {
    const Allowed *past = call_named_input(call, "past");
    call_require_shape(call, 2, &SHAPE(weights->shape.dims[1]));
    if (node_int(call->node, "do_rotary"))
        call_beyond(call, "the text does not give the angles of do_rotary");
    Operands operands =
        side_by_side(call, call_projected(call, x, weights, false, call_input(call, 2)));
    if (past) {
        REQUIRE(call, past->shape.rank == 5 && past->shape.dims[0] == 2,
                "'past' is not a stack of keys and values");
        REQUIRE(call, call_wants_output(call, 1), "'past' comes without 'present'");
        operands.past_keys = unstacked(call, past, 0, 0);
        operands.past_values = unstacked(call, past, 0, 1);
    }
    operands.shares_buffer = node_int(call->node, "past_present_share_buffer");
    operands.mask = call_named_input(call, "mask_index");
    attend_over_cache(call, &operands);
    if (call_wants_output(call, 1))
        call_set_output(call, 1, stacked_present(call, &operands));
}

static void run_attention(Call *call) {
    call_require_rank(call, 0, 3);
    call_require_rank(call, 1, 2);
    project_and_attend(call, call->inputs[0], call->inputs[1]);
}

// A scale or zero point: one, or else one for each of so many columns.
static const Allowed *parameter(Call *call, size_t index, int64_t columns) {
    const Allowed *given = call_input(call, index);
    if (given && given->shape.rank)
        call_require_shape(call, index, &SHAPE(given->count == 1 ? 1 : columns));
    return given;
}

static const Allowed *dequantized(Call *call, size_t index, int64_t columns) {
    enum { TO_SCALE = 3, TO_ZERO_POINT = 6 };
    const Allowed *scale = parameter(call, index + TO_SCALE, columns);
    const Allowed *zero_point = parameter(call, index + TO_ZERO_POINT, columns);
    return call_opened_by_scale(
        call, call_dequantized(call, call->inputs[index], scale, zero_point), scale);
}

static void run_quantized_attention(Call *call) {
    call_require_rank(call, 0, 3);
    call_require_rank(call, 1, 2);
    project_and_attend(call, dequantized(call, 0, 1),
                       dequantized(call, 1, call->inputs[1]->shape.dims[1]));
}

// From [batch, token, head, 2 or 3, size].
static const Allowed *unpacked(Call *call, const Allowed *x, int64_t count, int64_t position) {
    const int64_t *dims = x->shape.dims, heads = node_int(call->node, "num_heads");
    REQUIRE(call, dims[2] == heads && dims[3] == count, "a packed input does not fit num_heads");
    return call_split_heads(call,
                            call_reshaped(call, unstacked(call, x, 3, position),
                                          &SHAPE(dims[0], dims[1], heads * dims[4])),
                            heads);
}

static Operands given_operands(Call *call, bool decodes) {
    const Allowed *query = call->inputs[0], *key = call_input(call, 1),
                  *value = call_input(call, 2);
    int64_t heads = node_int(call->node, "num_heads");
    REQUIRE(call, key || !value, "'value' comes without 'key'");
    call_require_rank(call, 0, key || decodes ? 3 : 5);
    if (!key)
        return decodes ? side_by_side(call, query)
                       : (Operands){unpacked(call, query, 3, 0), unpacked(call, query, 3, 1),
                                    unpacked(call, query, 3, 2)};
    query = call_split_heads(call, query, heads);
    call_require_rank(call, 1, !value && !decodes ? 5 : key->shape.rank == 4 ? 4 : 3);
    if (key->shape.rank == 5)
        return (Operands){query, unpacked(call, key, 2, 0), unpacked(call, key, 2, 1)};
    REQUIRE(call, value, "'key' comes without 'value'");
    if (key->shape.rank == 3) {
        call_require_rank(call, 2, 3);
        return (Operands){query, call_split_heads(call, key, heads),
                          call_split_heads(call, value, heads)};
    }
    call_require_shape(call, 1,
                       &SHAPE(key->shape.dims[0], heads, key->shape.dims[2], query->shape.dims[3]));
    call_require_shape(call, 2, &key->shape);
    return (Operands){query, key, value};
}

static bool is_all_zero(const Allowed *x) {
    for (size_t i = 0; i < x->count; i++)
        if (!cell_is(allowed_get(x, i), 0))
            return false;
    return true;
}

static void add_biases(Call *call, Operands *operands, const Allowed *bias, bool projected) {
    const Allowed **parts[] = {&operands->queries, &operands->keys, &operands->values};
    int64_t start = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        int64_t heads = (*parts[i])->shape.dims[1], size = (*parts[i])->shape.dims[3];
        int64_t left = bias->shape.rank == 1 ? bias->shape.dims[0] - start : -1;
        REQUIRE(call, i + 1 < COUNT_OF(parts) ? left >= heads * size : left == heads * size,
                "'bias' does not fit the hidden sizes");
        const Allowed *own = call_reshaped(call, call_sliced(call, bias, 0, start, heads * size, 1),
                                           &SHAPE(heads, 1, size));
        start += heads * size;
        if (is_all_zero(own))
            continue;
        const Allowed *sum = APPLY(call, "Add", *parts[i], own);
        *parts[i] = i && projected ? call_two_readings(call, &PROJECTED_BIAS, *parts[i], sum) : sum;
    }
}

enum { ANY_LENGTH, DECODING };

static void run_multi_head(Call *call) {
    bool decodes = call->row->variant == DECODING;
    Operands operands = given_operands(call, decodes);
    const Allowed *bias = call_named_input(call, "bias"), *key = call_input(call, 1);
    bool projected = key && key->shape.rank == 4;
    REQUIRE(call, !decodes || operands.queries->shape.dims[2] == 1, "there is more than one query");
    if (bias)
        add_biases(call, &operands, bias, projected);
    operands.past_keys = call_named_input(call, "past_key");
    operands.past_values = call_named_input(call, "past_value");
    REQUIRE(call, !projected || !operands.past_keys, "both 'key' and 'past_key' are a past");
    REQUIRE(call,
            (!operands.past_keys || operands.past_keys->shape.rank == 4) &&
                (!operands.past_values || operands.past_values->shape.rank == 4),
            "a past is not of rank 4");
    operands.shares_buffer = decodes ? node_int(call->node, "past_present_share_buffer") != 0
                                     : call_named_input(call, "past_sequence_length") != NULL;
    // The reordering is in pieces of 16 bytes, so a short head is the same either way.
    if (decodes && operands.shares_buffer && operands.past_keys &&
        operands.keys->shape.dims[3] > (int64_t)(16 / type_size(operands.keys->type)))
        call_beyond(call, "the text gives one buffer two orders, as past_key and as present_key");
    operands.mask = call_named_input(call, decodes ? "mask_index" : "key_padding_mask");
    attend_over_cache(call, &operands);
    call_set_output(call, OUT_PRESENT_KEYS, operands.present_keys);
    call_set_output(call, OUT_PRESENT_VALUES, operands.present_values);
}

const Operator MULTI_HEAD_OPERATORS[] = {
    {"com.microsoft.Attention", run_attention},
    {"QAttention", run_quantized_attention},
    {"MultiHeadAttention", run_multi_head, .variant = ANY_LENGTH},
    {"DecoderMaskedMultiHeadAttention", run_multi_head, .variant = DECODING},
    {0},
};
