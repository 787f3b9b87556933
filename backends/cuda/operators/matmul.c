// MatMul, Gemm, and the products of 8-bit matrices.
#include "backends/cuda/operators/operators.h"

static const Array *with_axis(Gpu *gpu, const Array *x, int axis) {
    Shape shape = {x->shape.rank + 1};
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = i == axis ? 1 : x->shape.dims[i - (i > axis)];
    return array_reshape(gpu, x, &shape);
}

static const Array *transposed(Gpu *gpu, const Array *x) {
    int rank = x->shape.rank, order[MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        order[axis] = rank < 2 || axis < rank - 2 ? axis : 2 * rank - 3 - axis;
    return array_permute(gpu, x, order);
}

// Two matrices, or stacks of them. Zero points may be NULL.
typedef struct {
    const Array *a, *b, *a_zero, *b_zero;
    size_t b_input;
} Operands;

static Shape stack_of(const Array *x) {
    Shape stack = x->shape;
    stack.rank -= 2;
    return stack;
}

static Shape stacked(Shape stack, int64_t rows, int64_t columns) {
    stack.dims[stack.rank++] = rows;
    stack.dims[stack.rank++] = columns;
    return stack;
}

// The extent of an axis counted from the last, as broadcasting sees it.
static int64_t extent_from_last(const Array *x, int back) {
    return x && back < x->shape.rank ? x->shape.dims[x->shape.rank - 1 - back] : 1;
}

// NULL if it does not suit them.
static const Array *multiply_in_tiles(Call *call, Operands given) {
    Gpu *gpu = call->gpu;
    Shape stack = stack_of(given.a), b_stack = stack_of(given.b);
    if (!cpu_broadcast(&stack, &b_stack) || extent_from_last(given.a_zero, 0) != 1 ||
        extent_from_last(given.b_zero, 1) != 1)
        return NULL;
    int64_t rows = extent_from_last(given.a, 1), count = (int64_t)shape_count(&stack);
    // With one right-hand matrix, the left-hand ones are as one.
    bool shared = shape_count(&b_stack) == 1;
    CudaProduct product = {.a_zero = given.a_zero,
                           .b_zero = given.b_zero,
                           .batches = shared ? 1 : count,
                           .rows = shared ? rows * count : rows,
                           .columns = extent_from_last(given.b, 0),
                           .taps = 1,
                           .depth = extent_from_last(given.a, 0),
                           .may_narrow = node_is(call->job->node, "MatMul"),
                           .memo = call_memo(call, 1U << given.b_input)};
    if (!cuda_product_suits_tiles(&product, given.a->type))
        return NULL;
    Shape a_shape = stacked(stack, rows, product.depth),
          b_shape = stacked(shared ? b_stack : stack, product.columns, product.depth);
    product.a = array_expand(gpu, given.a, &a_shape);
    product.b = array_expand(gpu, transposed(gpu, given.b), &b_shape);
    product.shape = stacked(stack, rows, product.columns);
    return cuda_product_run(gpu, &product);
}

static const Array *as_term(Gpu *gpu, const Array *x, const Array *zero) {
    return type_size(x->type) == 1 ? cuda_centred(gpu, x, zero)
                                   : array_cast(gpu, x, working_type(x->type));
}

// The result has at least two axes, whatever the operands have.
static const Array *multiply(Call *call, Operands given) {
    Gpu *gpu = call->gpu;
    if (GREATER(given.a->shape.rank, given.b->shape.rank) == MAX_RANK)
        return call_decline(call, "this rank is not supported");
    if ((given.a_zero && !cpu_broadcasts_to(&given.a_zero->shape, &given.a->shape)) ||
        (given.b_zero && !cpu_broadcasts_to(&given.b_zero->shape, &given.b->shape)))
        return call_decline(call, "a zero point of this shape is not supported");
    if (given.a->shape.rank == 1)
        given.a = with_axis(gpu, given.a, 0);
    if (given.b->shape.rank == 1) {
        given.b = with_axis(gpu, given.b, 1);
        given.b_zero = given.b_zero ? with_axis(gpu, given.b_zero, given.b_zero->shape.rank) : NULL;
    }
    const Array *tiled = multiply_in_tiles(call, given);
    if (tiled)
        return tiled;
    const Array *a = as_term(gpu, given.a, given.a_zero), *b = as_term(gpu, given.b, given.b_zero);
    const Array *terms = array_apply(gpu, STEP_Mul, with_axis(gpu, a, a->shape.rank),
                                     with_axis(gpu, b, b->shape.rank - 2));
    const Array *sums =
        array_reduce(gpu, terms, 1U << (terms->shape.rank - 2), FOLD_SUM, GIVES_VALUE);
    Shape shape = sums->shape;
    shape.rank--;
    shape.dims[shape.rank - 1] = shape.dims[shape.rank];
    return array_reshape(gpu, sums, &shape);
}

static const Array *matmul(Call *call) {
    return call_result(
        call, multiply(call, (Operands){.a = call->inputs[0], .b = call->inputs[1], .b_input = 1}));
}

static const Array *gemm(Call *call) {
    Gpu *gpu = call->gpu;
    const Array *a = call->inputs[0], *b = call->inputs[1];
    Number alpha = node_float(call->job->node, "alpha"), beta = node_float(call->job->node, "beta");
    if (!type_is_float(call->type) && (alpha != 1 || beta != 1))
        return call_decline(call, "integers with a factor are not supported");
    const Array *y =
        multiply(call, (Operands){.a = call_int(call, "transA") ? transposed(gpu, a) : a,
                                  .b = call_int(call, "transB") ? transposed(gpu, b) : b,
                                  .b_input = 1});
    y = array_with(gpu, STEP_Mul, y, alpha);
    return call_result(
        call,
        call->inputs[2] && beta != 0
            ? array_apply(gpu, STEP_Add, y, array_with(gpu, STEP_Mul, call_working(call, 2), beta))
            : y);
}

// A vector for the left-hand matrix has one element a row.
static const Array *parameter(Call *call, size_t input, bool by_row) {
    const Array *given = call->inputs[input];
    if (given && shape_count(&given->shape) == 1)
        return array_reshape(call->gpu, given, &SCALAR);
    return given && by_row && given->shape.rank == 1 ? with_axis(call->gpu, given, 1) : given;
}

static const Array *multiply_bytes(Call *call, size_t b_input, size_t a_zero, size_t b_zero) {
    return multiply(call, (Operands){.a = call->inputs[0],
                                     .b = call->inputs[b_input],
                                     .a_zero = parameter(call, a_zero, true),
                                     .b_zero = parameter(call, b_zero, false),
                                     .b_input = b_input});
}

static const Array *matmul_integer(Call *call) {
    return call_result(call, multiply_bytes(call, 1, 2, 3));
}

static const Array *qlinear_matmul(Call *call) {
    enum { A, A_SCALE, A_ZERO, B, B_SCALE, B_ZERO, Y_SCALE, Y_ZERO };
    Gpu *gpu = call->gpu;
    const Array *steps = array_cast(gpu, multiply_bytes(call, B, A_ZERO, B_ZERO), TYPE_FLOAT64);
    steps = array_apply(gpu, STEP_Mul, steps,
                        array_cast(gpu, parameter(call, A_SCALE, true), TYPE_FLOAT64));
    steps = array_apply(gpu, STEP_Mul, steps,
                        array_cast(gpu, parameter(call, B_SCALE, false), TYPE_FLOAT64));
    steps = array_apply(gpu, STEP_Div, steps,
                        array_cast(gpu, parameter(call, Y_SCALE, false), TYPE_FLOAT64));
    if (shape_count(&steps->shape) != shape_count(&call->shape))
        return call_decline(call, "a scale of this shape is not supported");
    return call_result(call,
                       cuda_quantized(gpu, steps, parameter(call, Y_ZERO, false), call->type));
}

const CudaOperator CUDA_MATMUL_OPERATORS[] = {
    {"MatMul", matmul},
    {"Gemm", gemm},
    {"MatMulInteger", matmul_integer},
    {"QLinearMatMul", qlinear_matmul},
    {0},
};
