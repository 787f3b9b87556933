// Arithmetic, rounding to whole numbers, and the elementary functions.
#include "oracle/elementwise.h"
#include "oracle/functions.h"
#include "oracle/sum.h"

static void run_function(Call *call) {
    const Allowed *x = call->inputs[0];
    if (x->math->integer)
        call_beyond(call, "the oracle has this function for floats only");
    Allowed *y = call_output(call, 0, x->type, &x->shape);
    for (size_t i = 0; i < y->count; i++)
        allowed_put(y, i,
                    cell_function(x->math, (MathFunction)call->row->variant, allowed_get(x, i)));
}

static Cell floor_of(const Arithmetic *math, Cell x) { return cell_map_rising(x, floorl); }
static Cell ceiling_of(const Arithmetic *math, Cell x) { return cell_map_rising(x, ceill); }
static Cell nearest_whole(const Arithmetic *math, Cell x) { return cell_map_rising(x, rintl); }
static Cell relu(const Arithmetic *math, Cell x) { return cell_max(math, x, cell_exact(0)); }

enum { TOTAL, AVERAGE };

static void run_sum(Call *call) {
    Shape shape = SCALAR;
    for (size_t k = 0; k < call->input_count; k++)
        shape = call_broadcast_shape(call, &shape, &call->inputs[k]->shape);
    Allowed *y = call_output(call, 0, call->inputs[0]->type, &shape);
    call_spend(call, (Number)y->count * call->input_count);
    const size_t **offsets = SCRATCH(call, const size_t *, call->input_count);
    for (size_t k = 0; k < call->input_count; k++)
        offsets[k] = call_broadcast_offsets(call, &call->inputs[k]->shape, &shape);
    for (size_t i = 0; i < y->count; i++) {
        Sum sum = sum_begin(y->math);
        for (size_t k = 0; k < call->input_count; k++)
            sum_add(&sum, allowed_get(call->inputs[k], offsets[k][i]));
        allowed_put(y, i,
                    call->row->variant == AVERAGE ? sum_end_mean(&sum, call->input_count)
                                                  : sum_end(&sum));
    }
}

const Operator BASIC_OPERATORS[] = {
    {"Add", run_binary, .binary = cell_add},
    {"Sub", run_binary, .binary = cell_subtract},
    {"Mul", run_binary, .binary = cell_multiply},
    {"Div", run_binary, .binary = cell_divide},
    {"Min", run_binary, .binary = cell_min},
    {"Max", run_binary, .binary = cell_max},
    {"Sum", run_sum, .variant = TOTAL},
    {"Mean", run_sum, .variant = AVERAGE},
    {"Neg", run_unary, .unary = cell_negate},
    {"Abs", run_unary, .unary = cell_abs},
    {"Reciprocal", run_unary, .unary = cell_reciprocal},
    {"Floor", run_unary, .unary = floor_of},
    {"Ceil", run_unary, .unary = ceiling_of},
    {"Round", run_unary, .unary = nearest_whole},
    {"Relu", run_unary, .unary = relu},
    {"Sqrt", run_function, .variant = FUNCTION_SQRT},
    {"Exp", run_function, .variant = FUNCTION_EXP},
    {"Log", run_function, .variant = FUNCTION_LOG},
    {"Sin", run_function, .variant = FUNCTION_SIN},
    {"Cos", run_function, .variant = FUNCTION_COS},
    {"Tan", run_function, .variant = FUNCTION_TAN},
    {"Asin", run_function, .variant = FUNCTION_ASIN},
    {"Acos", run_function, .variant = FUNCTION_ACOS},
    {"Atan", run_function, .variant = FUNCTION_ATAN},
    {"Sinh", run_function, .variant = FUNCTION_SINH},
    {"Cosh", run_function, .variant = FUNCTION_COSH},
    {"Tanh", run_function, .variant = FUNCTION_TANH},
    {"Asinh", run_function, .variant = FUNCTION_ASINH},
    {"Acosh", run_function, .variant = FUNCTION_ACOSH},
    {"Atanh", run_function, .variant = FUNCTION_ATANH},
    {"Erf", run_function, .variant = FUNCTION_ERF},
    {"Sigmoid", run_function, .variant = FUNCTION_SIGMOID},
    {0},
};
