// Comparisons, logic, tests for special values, and selection by a condition.
#include "oracle/arithmetic.h"
#include "oracle/elementwise.h"
#include "oracle/twin_ranges.h"

static Cell greater(const Arithmetic *math, Cell a, Cell b) { return cell_less(math, b, a); }

static Cell greater_or_equal(const Arithmetic *math, Cell a, Cell b) {
    return cell_less_or_equal(math, b, a);
}

static Cell negation(const Arithmetic *math, Cell x) { return cell_equal(math, x, cell_exact(0)); }

static Cell exclusive_or(const Arithmetic *math, Cell a, Cell b) {
    return negation(math, cell_equal(math, a, b));
}

static Cell answer_about(Cell x, bool nominal, bool possible, bool certain) {
    if (x.open)
        return cell_open(x.rule, nominal);
    return cell_under(x.rule, cell_range(nominal, certain, possible));
}

static Cell is_nan(const Arithmetic *math, Cell x) {
    return answer_about(x, isnan(x.nominal), x.nan, !cell_has_numbers(x));
}

static Cell is_infinite(Cell x, bool negative, bool positive) {
    bool nominal = isinf(x.nominal) && (x.nominal < 0 ? negative : positive);
    bool at_low = isinf(x.low) && (x.low < 0 ? negative : positive);
    bool at_high = isinf(x.high) && (x.high < 0 ? negative : positive);
    bool only_ends = !x.nan && (x.ends_only || x.low == x.high);
    return answer_about(x, nominal, cell_has_numbers(x) && (at_low || at_high),
                        only_ends && at_low && at_high);
}

static void run_is_infinite(Call *call) {
    const Allowed *x = call->inputs[0];
    bool negative = node_int(call->node, "detect_negative") != 0;
    bool positive = node_int(call->node, "detect_positive") != 0;
    Allowed *y = call_output(call, 0, TYPE_BOOL, &x->shape);
    for (size_t i = 0; i < y->count; i++)
        allowed_put(y, i, is_infinite(allowed_get(x, i), negative, positive));
}

static void run_where(Call *call) {
    const Allowed *condition = call->inputs[0], *a = call->inputs[1], *b = call->inputs[2];
    Shape shape = call_broadcast_shape(call, &a->shape, &b->shape);
    shape = call_broadcast_shape(call, &condition->shape, &shape);
    Allowed *y = call_output(call, 0, a->type, &shape);
    const size_t *from_condition = call_broadcast_offsets(call, &condition->shape, &shape);
    const size_t *from_a = call_broadcast_offsets(call, &a->shape, &shape);
    const size_t *from_b = call_broadcast_offsets(call, &b->shape, &shape);
    for (size_t i = 0; i < y->count; i++) {
        y->cells[i] = cell_select(allowed_get(condition, from_condition[i]),
                                  allowed_get(a, from_a[i]), allowed_get(b, from_b[i]));
        // A runtime may select by merging two masked tensors, which loses the sign of a zero.
        y->cells[i].signed_zero = false;
    }
}

static void run_equal(Call *call) {
    const Allowed *a = call_near_ties(call, call->inputs[0]),
                  *b = call_near_ties(call, call->inputs[1]);
    call_set_output(call, 0, call_combine(call, cell_equal, a, b, TYPE_BOOL));
}

const Operator LOGIC_OPERATORS[] = {
    {"Equal", run_equal},
    {"Less", run_binary, .binary = cell_less},
    {"LessOrEqual", run_binary, .binary = cell_less_or_equal},
    {"Greater", run_binary, .binary = greater},
    {"GreaterOrEqual", run_binary, .binary = greater_or_equal},
    {"And", run_binary, .binary = cell_min},
    {"Or", run_binary, .binary = cell_max},
    {"Xor", run_binary, .binary = exclusive_or},
    {"Not", run_unary, .unary = negation},
    {"IsNaN", run_unary, .unary = is_nan},
    {"IsInf", run_is_infinite},
    {"Where", run_where},
    {0},
};
