// Products of quantized matrices, which have zero points and scales by tensor, row or column.
#include "oracle/operators/algebra/matmul.h"
#include "oracle/operators/conversion/quantization.h"
#include "oracle/sum.h"

static const Rule RULE_LOOSE_SHAPE = {
    "quantized-matmul-parameter-shape", BASIS_SILENT,
    "a scale or zero point that only broadcasts to the rows or columns may be refused",
    .permits_error = true};

typedef enum { BY_ROW, BY_COLUMN } Direction;

// One operand with its parameters, of which MatMulInteger lacks the scale and may lack both.
typedef struct {
    const Allowed *values, *scale, *zero_point;
    Direction direction;
} Factor;

// The shape of a scale or zero point, in the form that broadcasts to its operand and the result.
static Shape parameter_shape(Call *call, const Factor *factor, const Allowed *parameter) {
    const Shape *given = &parameter->shape;
    if (parameter->count == 1 && given->rank <= 1)
        return SCALAR;
    Shape lines = factor->values->shape, shape = *given;
    REQUIRE(call, lines.rank >= 2, "a vector has only one scale and zero point");
    lines.dims[lines.rank - (factor->direction == BY_ROW ? 1 : 2)] = 1;
    if (given->rank == 1)
        shape = factor->direction == BY_ROW ? SHAPE(given->dims[0], 1) : SHAPE(1, given->dims[0]);
    Shape spread = call_broadcast_shape(call, &shape, &lines);
    REQUIRE(call, shape_equal(&spread, &lines), "a scale or zero point does not match the %s",
            factor->direction == BY_ROW ? "rows" : "columns");
    if (!shape_equal(&shape, &lines))
        call_excuse(call, &RULE_LOOSE_SHAPE);
    return shape;
}

// Fills `line` with a row or a column, less its zero point. A weight is too large to hold whole.
static void read_line(const Arithmetic *math, const MatMulPlan *plan, const Factor *factor,
                      const size_t *zero_offsets, size_t matrix_start, size_t index, Cell *line) {
    bool by_row = factor->direction == BY_ROW;
    size_t step = by_row ? 1 : plan->columns;
    size_t start = matrix_start + (by_row ? index * plan->depth : index);
    for (size_t k = 0; k < plan->depth; k++) {
        line[k] = allowed_get(factor->values, start + k * step);
        if (zero_offsets)
            line[k] = cell_subtract(
                math, line[k],
                allowed_get(factor->zero_point, zero_offsets[matrix_start / plan->depth + index]));
    }
}

// For each row or column of the operand, the element of its zero point; NULL if it has none.
static const size_t *zero_point_offsets(Call *call, const Factor *factor) {
    if (!factor->zero_point)
        return NULL;
    Shape shape = parameter_shape(call, factor, factor->zero_point), lines = factor->values->shape;
    lines.dims[lines.rank - (factor->direction == BY_ROW || lines.rank == 1 ? 1 : 2)] = 1;
    return call_broadcast_offsets(call, &shape, &lines);
}

// The product before any scale: exact in int32, or summed in float32 if an operand is a float8.
static Allowed *accumulate(Call *call, const MatMulPlan *plan, const Factor *a, const Factor *b) {
    bool integer = a->values->math->integer && b->values->math->integer;
    Allowed *totals = call_tensor(call, integer ? TYPE_INT32 : TYPE_FLOAT32, &plan->shape);
    const size_t *a_zeros = zero_point_offsets(call, a), *b_zeros = zero_point_offsets(call, b);
    if (!totals->count)
        return totals;
    Cell *rows = SCRATCH(call, Cell, plan->rows * plan->depth),
         *column = SCRATCH(call, Cell, plan->depth);
    for (size_t batch = 0; batch < plan->batches; batch++) {
        for (size_t i = 0; i < plan->rows; i++)
            read_line(totals->math, plan, a, a_zeros, plan->a_starts[batch], i,
                      rows + i * plan->depth);
        for (size_t j = 0; j < plan->columns; j++) {
            read_line(totals->math, plan, b, b_zeros, plan->b_starts[batch], j, column);
            for (size_t i = 0; i < plan->rows; i++) {
                Sum sum = sum_begin(totals->math);
                for (size_t k = 0; k < plan->depth; k++)
                    sum_add_product(&sum, rows[i * plan->depth + k], column[k]);
                allowed_put(totals, (batch * plan->rows + i) * plan->columns + j, sum_end(&sum));
            }
        }
    }

    return totals;
}

static void run_matmul_integer(Call *call) {
    Factor a = {call->inputs[0], NULL, call_input(call, 2), BY_ROW};
    Factor b = {call->inputs[1], NULL, call_input(call, 3), BY_COLUMN};
    MatMulPlan plan = call_matmul_plan(call, &a.values->shape, &b.values->shape);
    call_set_output(call, 0, accumulate(call, &plan, &a, &b));
}

// For each element of the result, the element of the factor's scale that it takes.
static const size_t *scale_offsets(Call *call, const MatMulPlan *plan, const Factor *factor) {
    Shape shape = parameter_shape(call, factor, factor->scale), matrices = plan->batch;
    Shape zero_point_shape = parameter_shape(call, factor, factor->zero_point);
    REQUIRE(call, shape_equal(&shape, &zero_point_shape),
            "a scale and its zero point differ in shape");
    call_append_dim(call, &matrices, (int64_t)plan->rows);
    call_append_dim(call, &matrices, (int64_t)plan->columns);
    return call_broadcast_offsets(call, &shape, &matrices);
}

// Scales are applied in float32, but their ratio may be formed in their own type. Each of the three
// then stands for one rounding.
static Cell scale_at(const Allowed *scale, size_t index) {
    Cell cell = allowed_get(scale, index);
    return scale->type == TYPE_FLOAT32 ? cell : cell_widen(cell, scale->math->unit, 0);
}

static void run_qlinear_matmul(Call *call) {
    const Allowed **inputs = call->inputs, *y_scale = inputs[6], *y_zero_point = inputs[7];
    Factor a = {inputs[0], inputs[1], inputs[2], BY_ROW};
    Factor b = {inputs[3], inputs[4], inputs[5], BY_COLUMN};
    MatMulPlan plan = call_matmul_plan(call, &a.values->shape, &b.values->shape);
    if (y_scale->count != 1 || y_zero_point->count != 1)
        call_beyond(call, "the text does not say how several scales spread over the result");
    if (y_scale->shape.rank > 1 || y_zero_point->shape.rank > 1)
        call_excuse(call, &RULE_LOOSE_SHAPE);
    const Allowed *totals = accumulate(call, &plan, &a, &b);
    const size_t *a_offsets = scale_offsets(call, &plan, &a);
    const size_t *b_offsets = scale_offsets(call, &plan, &b);
    Allowed *y = call_output(call, 0, y_zero_point->type, &plan.shape);
    Quantizer quantizer = {call_math(call, TYPE_FLOAT32), y->type, .saturate = true};
    Cell scale = scale_at(y_scale, 0), zero_point = allowed_get(y_zero_point, 0);
    for (size_t i = 0; i < y->count; i++)
        allowed_put(y, i,
                    cell_requantize(&quantizer, totals->cells[i], scale_at(a.scale, a_offsets[i]),
                                    scale_at(b.scale, b_offsets[i]), scale, zero_point));
}

const Operator QUANTIZED_MATMUL_OPERATORS[] = {
    {"MatMulInteger", run_matmul_integer},
    {"QLinearMatMul", run_qlinear_matmul},
    {0},
};
