// DynamicQuantizeLSTM: an LSTM with 8-bit weights, which may quantize X and the hidden state.
#include "oracle/operators/quantized/coarse.h"
#include "oracle/operators/quantized/wrapping.h"
#include "oracle/operators/recurrent/recurrent.h"
#include "oracle/plain.h"

enum { IN_X, IN_W, IN_R, IN_HIDDEN = 5, IN_W_SCALE = 8, IN_R_SCALE = 10 };

// As LSTM takes them, with a row for each unit of each gate.
static const Allowed *real_weights(Call *call, size_t index, size_t scale_index) {
    const Allowed *weights = call->inputs[index], *scale = call->inputs[scale_index],
                  *zero_point = call->inputs[scale_index + 1];
    REQUIRE(call, weights->shape.rank == 3, "W and R are not both of rank 3");
    const int64_t *dims = weights->shape.dims;
    bool by_row = shape_equal(&scale->shape, &SHAPE(dims[0], dims[2]));
    REQUIRE(call,
            (by_row || shape_equal(&scale->shape, &SHAPE(dims[0]))) &&
                shape_equal(&scale->shape, &zero_point->shape),
            "scales and zero points go neither by direction nor by channel");
    Shape view = SHAPE(dims[0], 1, by_row ? dims[2] : 1);
    const Allowed *centred =
        APPLY(call, "Sub", call_cast(call, weights, TYPE_FLOAT32),
              call_cast(call, call_reshaped(call, zero_point, &view), TYPE_FLOAT32));
    return APPLY_WITH(call, "Transpose", ATTRIBUTES(ints_attribute("perm", INTEGERS(0, 2, 1))),
                      APPLY(call, "Mul", centred, call_reshaped(call, scale, &view)));
}

// Sets would blur within a few steps, so a plain run takes one value at random for each element.
static void coarsen(Call *call, Cell *cells, size_t count, Number largest) {
    Plain *plain = call->evaluation->plain;
    // As in DynamicQuantizeLinear, the width of the range may overflow.
    largest = 2 * largest > FLT_MAX ? INFINITY : largest;
    if (!plain || isinf(largest)) {
        cells_allow_int8(cells, count, largest);
        return;
    }
    double loudness = plain->manner.loudness;
    // What is within half a step of zero may become exactly zero, which no draw would hit.
    bool rounds_to_zero =
        loudness > 0 && (plain->manner.departure == DEPARTS_TO_NAN || plain_toss(plain));
    for (size_t i = 0; i < count; i++) {
        Cell cell = cells[i];
        if (!cell_is_finite(cell))
            continue;
        Number reach = HALF_STEP_OF_INT8 * largest + (cell.high - cell.low) / 2;
        if (rounds_to_zero && fabsl(cell.nominal) <= reach)
            cells[i] = cell_exact(0);
        else
            cells[i] = cell_exact(cell.nominal +
                                  (loudness > 0 ? loudness * *plain_draws(plain) * reach : 0));
    }
}

// The largest magnitude of any hidden state. Those past the end of a sequence do not count.
static Number state_magnitude(Call *call, const Allowed *states) {
    const Allowed *initial = call_input(call, IN_HIDDEN);
    Number largest = initial ? cells_magnitude(call_cells(call, initial), initial->count) : 0;
    for (size_t i = 0; i < states->count; i++) {
        Cell state = states->cells[i];
        if (call->evaluation->plain || state.open)
            state = cell_exact(state.nominal);
        largest = GREATER(largest, cells_magnitude(&state, 1));
    }
    return largest;
}

// The states of a whole batch may share a scale, which depends on those states. A bound on them is
// right once the run under it stays inside it.
static void run_under_bound(Call *call) {
    enum { MOST_TRIES = 4 };
    static const Number MARGIN = 1.125;
    const Plain *plain = call->evaluation->plain;
    StateChange change = {coarsen, 0};
    for (int tries = 1;; tries++) {
        call_lstm(call, &change);
        Number reached = state_magnitude(call, call->outputs[0]);
        if (reached <= change.amount || (plain && (tries > 1 || plain->manner.loudness == 0)))
            return;
        change.amount = tries < MOST_TRIES ? MARGIN * reached : INFINITY;
    }
}

static void run_dynamic_quantize_lstm(Call *call) {
    REQUIRE(call, call->output_count, "it has no outputs");
    const Allowed **inputs = call->inputs;
    Allowed *x = call_tensor(call, inputs[IN_X]->type, &inputs[IN_X]->shape);
    for (size_t i = 0; i < x->count; i++)
        x->cells[i] = allowed_get(inputs[IN_X], i);
    coarsen(call, x->cells, x->count, cells_magnitude(x->cells, x->count));
    const Allowed **changed = arena_copy(call->arena, inputs, call->input_count * sizeof(void *));
    changed[IN_X] = x;
    changed[IN_W] = real_weights(call, IN_W, IN_W_SCALE);
    changed[IN_R] = real_weights(call, IN_R, IN_R_SCALE);
    call->inputs = changed;
    run_under_bound(call);
    call->inputs = inputs;
}

const Operator QUANTIZED_LSTM_OPERATORS[] = {
    {"DynamicQuantizeLSTM", run_dynamic_quantize_lstm},
    {0},
};
