// Products that are summed in integers, and mostly scaled afterwards.
#include "oracle/indexing.h"
#include "oracle/operators/conversion/quantization.h"
#include "oracle/operators/quantized/coarse.h"
#include "oracle/operators/quantized/wrapping.h"

static const Rule BROADCAST_PARAMETER = {
    "broadcast-parameter", BASIS_SILENT,
    "a scale or bias that is neither a scalar nor a vector for the columns may be refused",
    .permits_error = true};

static void run_matmul_integer16(Call *call) {
    const Allowed *a = call->inputs[0], *b = call->inputs[1];
    ElementType type = a->type == TYPE_UINT16 && b->type == TYPE_UINT16 ? TYPE_UINT32 : TYPE_INT32;
    call_set_output(call, 0,
                    APPLY(call, "MatMul", call_cast(call, a, type), call_cast(call, b, type)));
}

static bool is_single(const Allowed *tensor) {
    return tensor->count == 1 && tensor->shape.rank <= 1;
}

static bool is_vector_of(const Allowed *tensor, int64_t length) {
    return shape_equal(&tensor->shape, &SHAPE(length));
}

// A scale or a bias in float32. The optimizer writes any that broadcasts to the result.
static const Allowed *spread_over(Call *call, const Allowed *totals, const Allowed *parameter,
                                  bool as_documented) {
    if (!as_documented)
        call_excuse(call, &BROADCAST_PARAMETER);
    if (is_single(parameter))
        parameter = call_reshaped(call, parameter, &SCALAR);
    Shape both = call_broadcast_shape(call, &totals->shape, &parameter->shape);
    REQUIRE(call, shape_equal(&both, &totals->shape), "a scale or bias does not fit the result");
    return call_cast(call, parameter, TYPE_FLOAT32);
}

typedef struct {
    const Allowed *values, *scale, *zero_point;
} Quantized;

// The two scales may be applied one after the other, and the first may overflow.
static const Allowed *scaled_apart(Call *call, const Allowed *y, const Allowed *totals,
                                   const Allowed *scale) {
    if (call->evaluation->plain)
        return y;
    const size_t *offsets = call_broadcast_offsets(call, &scale->shape, &y->shape);
    Allowed *loose = call_tensor(call, y->type, &y->shape);
    for (size_t i = 0; i < y->count; i++) {
        Cell cell = allowed_get(y, i);
        Number reach =
            cell_magnitude(allowed_get(totals, i)) * cell_magnitude(allowed_get(scale, offsets[i]));
        if (cell_is_finite(cell) && reach > FLT_MAX) {
            // An overflow keeps the sign of the result, and times a scale of zero it is NaN.
            cell_include(&cell, cell.low * INFINITY);
            cell_include(&cell, cell.high * INFINITY);
            cell = cell_under(&RULE_SUMMED_APART, cell);
        }
        loose->cells[i] = cell;
    }
    return loose;
}

static void multiply_to_float(Call *call, Quantized a, Quantized b, const Allowed *bias) {
    const Allowed *totals =
        APPLY(call, "MatMulInteger", a.values, b.values, a.zero_point, b.zero_point);
    const Shape *right = &b.values->shape;
    int64_t columns = right->rank > 1 ? right->dims[right->rank - 1] : 1;
    const Allowed *of_a = spread_over(call, totals, a.scale, is_single(a.scale));
    const Allowed *of_b =
        spread_over(call, totals, b.scale, is_single(b.scale) || is_vector_of(b.scale, columns));
    const Allowed *y =
        APPLY(call, "Mul", call_cast(call, totals, TYPE_FLOAT32), APPLY(call, "Mul", of_a, of_b));
    y = scaled_apart(call, scaled_apart(call, y, totals, of_a), totals, of_b);
    if (bias)
        y = APPLY(call, "Add", y, spread_over(call, totals, bias, is_vector_of(bias, columns)));
    call_set_output(call, 0, call_cast(call, y, b.scale->type));
}

static void run_matmul_integer_to_float(Call *call) {
    Quantized a = {call->inputs[0], call->inputs[2], call_input(call, 4)};
    Quantized b = {call->inputs[1], call->inputs[3], call_input(call, 5)};
    const Shape *left = &a.values->shape;
    int64_t depth = left->rank ? left->dims[left->rank - 1] : 1;
    if (depth > 1 &&
        (is_vector_of(a.scale, depth) || (a.zero_point && is_vector_of(a.zero_point, depth))))
        call_beyond(call, "the text gives A parameters by column, which no integer sum can apply");
    multiply_to_float(call, a, b, call_input(call, 6));
}

static void run_dynamic_quantize_matmul(Call *call) {
    const Allowed **a = call_operator_outputs(call, "DynamicQuantizeLinear",
                                              OPERANDS(call->inputs[0]), (Attributes){0}, 3);
    multiply_to_float(call, (Quantized){a[0], a[1], a[2]},
                      (Quantized){call->inputs[1], call->inputs[2], call_input(call, 3)},
                      call_input(call, 4));
}

static const Allowed *gemm_operand(Call *call, const Allowed *x, const char *flag) {
    REQUIRE(call, x->shape.rank == 2, "an operand is not a matrix");
    return node_int(call->node, flag) ? APPLY(call, "Transpose", x) : x;
}

// C counts in the units of the product, so alpha scales it too.
static void run_qgemm(Call *call) {
    enum { A, A_SCALE, A_ZERO_POINT, B, B_SCALE, B_ZERO_POINT, C, Y_SCALE, Y_ZERO_POINT };
    const Allowed **inputs = call->inputs, *b_scale = inputs[B_SCALE], *c = call_input(call, C);
    const Allowed *totals = APPLY(call, "MatMulInteger", gemm_operand(call, inputs[A], "transA"),
                                  gemm_operand(call, inputs[B], "transB"),
                                  call_as_scalar(call, inputs[A_ZERO_POINT]), inputs[B_ZERO_POINT]);
    Shape shape = totals->shape;
    REQUIRE(call,
            (is_single(b_scale) || is_vector_of(b_scale, shape.dims[1])) &&
                inputs[B_ZERO_POINT]->shape.rank <= 1,
            "B has neither one scale and zero point nor one for each column");
    totals = c ? APPLY(call, "Add", totals, c) : totals;
    REQUIRE(call, shape_equal(&totals->shape, &shape), "C does not fit the result");
    const Allowed *a_scale =
        call_times_attribute(call, call_as_scalar(call, inputs[A_SCALE]), "alpha");
    const Allowed *y_scale = call_as_scalar(call, call_input(call, Y_SCALE));
    const Allowed *y_zero_point = call_as_scalar(call, call_input(call, Y_ZERO_POINT));
    REQUIRE(call, !y_scale == !y_zero_point, "Y needs a scale and a zero point, or neither");
    if (!y_scale) {
        call_set_output(call, 0,
                        APPLY(call, "Mul", call_cast(call, totals, TYPE_FLOAT32),
                              APPLY(call, "Mul", a_scale, b_scale)));
        return;
    }
    Allowed *y = call_output(call, 0, y_zero_point->type, &shape);
    Quantizer quantizer = {y_scale->math, y->type};
    for (size_t i = 0; i < y->count; i++)
        allowed_put(y, i,
                    cell_requantize(&quantizer, allowed_get(totals, i), allowed_get(a_scale, 0),
                                    allowed_get(b_scale, i % b_scale->count),
                                    allowed_get(y_scale, 0), allowed_get(y_zero_point, 0)));
}

const Operator INTEGER_PRODUCTS_OPERATORS[] = {
    {"MatMulInteger16", run_matmul_integer16},
    {"MatMulIntegerToFloat", run_matmul_integer_to_float},
    {"DynamicQuantizeMatMul", run_dynamic_quantize_matmul},
    {"QGemm", run_qgemm},
    {0},
};
