#include "oracle/operators/transformer/key_masks.h"

static const Rule MASK_VALUE = {"attention-mask-value", BASIS_SILENT,
                                "a mask has no stated meaning but for 0 and 1"};

static void mask_by_ends(Call *call, Attending *attending, const Allowed *mask, bool *masked) {
    Shape scores = attending_scores(attending);
    int64_t batch = scores.dims[0], tokens = scores.dims[2], keys = scores.dims[3];
    int64_t length = mask->shape.dims[0];
    if (length == 3 * (Number)batch + 2)
        call_beyond(call, "the text does not explain a mask of 3 * batch_size + 2 entries");
    bool has_starts = length != batch;
    // Only the older operators list a mask of ends and starts.
    bool may_start = schema_input_index(call->node->schema, "key_padding_mask") < 0;
    REQUIRE(call, !has_starts || (may_start && length == 2 * (Number)batch),
            "the mask does not fit the batch");
    Integers ends = call_integers(call, mask);
    for (int64_t row = 0; row < batch * tokens; row++) {
        int64_t end = ends.items[row / tokens];
        int64_t start = has_starts ? ends.items[batch + row / tokens] : 0;
        if (start < 0 || start > keys || end < 0 || end > keys) {
            attending->sights[row].open = &RULE_INDEX_RANGE;
            call_excuse(call, &RULE_INDEX_RANGE);
        }
        for (int64_t key = 0; key < keys; key++)
            masked[row * keys + key] = key < start || key >= end;
    }
}

static void mask_by_flags(Call *call, Attending *attending, const Allowed *mask, int64_t past,
                          bool *masked) {
    Shape scores = attending_scores(attending);
    int64_t batch = scores.dims[0], tokens = scores.dims[2], keys = scores.dims[3];
    int rank = mask->shape.rank;
    int64_t width = rank ? mask->shape.dims[rank - 1] : 0;
    if (rank == 2 && past && width == keys - past &&
        !string_equal(call->node->op, "com.microsoft.Attention"))
        call_beyond(call, "the text does not say how a mask of the new keys treats the past");
    // The largest form is a square for all positions, of which the new tokens take their rows.
    bool square = shape_equal(&mask->shape, &SHAPE(batch, 1, width, width)) &&
                  width >= GREATER(keys, past + tokens);
    REQUIRE(call,
            square || shape_equal(&mask->shape, &SHAPE(batch, keys)) ||
                shape_equal(&mask->shape, &SHAPE(batch, tokens, keys)),
            "the mask does not fit the scores");
    Integers flags = call_integers(call, mask);
    for (int64_t row = 0; row < batch * tokens; row++) {
        int64_t member = row / tokens;
        int64_t line = square ? member * width + past + row % tokens : rank == 3 ? row : member;
        for (int64_t key = 0; key < keys; key++) {
            int64_t flag = flags.items[line * width + key];
            masked[row * keys + key] = flag == 0;
            if (flag != 0 && flag != 1)
                attending->sights[row].open = &MASK_VALUE;
        }
    }
}

void attending_take_masks(Call *call, Attending *attending, const Allowed *mask, int64_t past) {
    Shape scores = attending_scores(attending);
    int64_t batch = scores.dims[0], tokens = scores.dims[2], keys = scores.dims[3];
    int64_t causal = node_int(call->node, "unidirectional");
    REQUIRE(call, causal == 0 || causal == 1, "unidirectional is neither 0 nor 1");
    for (int64_t row = 0; causal && row < batch * tokens; row++) {
        attending->sights[row].end = LESSER(past + row % tokens + 1, keys);
        attending->sights[row].other_end = keys - tokens + row % tokens + 1;
    }
    attending->filter = node_attribute(call->node, "mask_filter_value")
                            ? node_float(call->node, "mask_filter_value")
                            : -10000;
    if (!mask)
        return;
    size_t count = call_count(call, &SHAPE(batch, tokens, keys));
    call_spend(call, count);
    bool *masked = SCRATCH(call, bool, count);
    if (mask->shape.rank == 1)
        mask_by_ends(call, attending, mask, masked);
    else
        mask_by_flags(call, attending, mask, past, masked);
    attending->masked = masked;
}
