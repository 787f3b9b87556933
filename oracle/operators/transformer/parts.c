#include "oracle/operators/transformer/parts.h"

#include "model/describe.h"
#include "oracle/bulk/sink.h"
#include "oracle/operators/neural/moments.h"

bool call_is_large(const Call *call, size_t count) {
    const Plain *plain = call->evaluation->plain;
    return plain && count && count >= plain->manner.least_bulk;
}

void call_require_shape(Call *call, size_t index, const Shape *shape) {
    const Allowed *input = call_input(call, index);
    REQUIRE(call, !input || shape_equal(&input->shape, shape), "'%s' has the shape %s, not %s",
            schema_input(call->node->schema, index)->name,
            describe_shape(call->arena, &input->shape), describe_shape(call->arena, shape));
}

void call_require_rank(Call *call, size_t index, int rank) {
    const Allowed *input = call_input(call, index);
    REQUIRE(call, !input || input->shape.rank == rank, "'%s' is of rank %d, not %d",
            schema_input(call->node->schema, index)->name, input->shape.rank, rank);
}

const Allowed *call_total(Call *call, const Allowed *a, const Allowed *b, const Allowed *c) {
    if (c && !call_is_large(call, a->count))
        return APPLY(call, "Sum", a, b, c);
    const Allowed *both = APPLY(call, "Add", a, b);
    return c ? APPLY(call, "Add", both, c) : both;
}

const Allowed *call_projected(Call *call, const Allowed *x, const Allowed *weights, bool transposed,
                              const Allowed *bias) {
    Shape shape = x->shape;
    int last = shape.rank - 1;
    const Allowed *rows =
        call_reshaped(call, x, &SHAPE((int64_t)shape_span(&shape, 0, last), shape.dims[last]));
    const Allowed *product = APPLY_WITH(
        call, "Gemm", ATTRIBUTES(int_attribute("transB", transposed)), rows, weights, bias);
    shape.dims[last] = product->shape.dims[1];
    return call_reshaped(call, product, &shape);
}

const Allowed *call_dequantized(Call *call, const Allowed *x, const Allowed *scale,
                                const Allowed *zero_point) {
    const Allowed *levels = call_cast(call, x, scale->type);
    if (zero_point)
        levels = APPLY(call, "Sub", levels, call_cast(call, zero_point, scale->type));
    return APPLY(call, "Mul", levels, scale);
}

const Allowed *call_sliced(Call *call, const Allowed *x, int axis, int64_t start, int64_t count,
                           int64_t step) {
    Shape shape = x->shape;
    int64_t strides[MAX_RANK];
    shape_strides(&shape, strides);
    start *= strides[axis];
    strides[axis] *= step;
    shape.dims[axis] = count;
    return call_strided(call, x, &shape, strides, start, &shape);
}

const Allowed *call_split_heads(Call *call, const Allowed *x, int64_t heads) {
    const int64_t *dims = x->shape.dims;
    REQUIRE(call, heads > 0 && dims[2] > 0 && dims[2] % heads == 0,
            "a hidden size is not a positive multiple of the number of heads");
    int64_t size = dims[2] / heads, strides[] = {dims[1] * dims[2], size, dims[2], 1};
    Shape shape = SHAPE(dims[0], heads, dims[1], size);
    return call_strided(call, x, &shape, strides, 0, &shape);
}

const Allowed *call_as_operand(Call *call, const Allowed *x) {
    Plain *plain = call->evaluation->plain;
    if (!plain)
        return x;
    x = call_settled(call, call->output_count, x);
    plain->opened = plain->opened ? plain->opened : x->opened;
    return x;
}

const Allowed *call_two_readings(Call *call, const Rule *rule, const Allowed *a, const Allowed *b) {
    Allowed *both = call_tensor(call, a->type, &a->shape);
    for (size_t i = 0; i < both->count; i++)
        both->cells[i] = cell_either(rule, allowed_get(a, i), allowed_get(b, i));
    return call_as_operand(call, both);
}

const Allowed *call_inverse_root_mean_square(Call *call, const Allowed *x, int axis,
                                             ElementType type) {
    AxisSet axes = axis_span(axis, x->shape.rank);
    Shape shape = shape_reduced(&x->shape, axes, true);
    // No error bound is stated, so a float64 result promises nothing that narrower data could show.
    const Arithmetic *inner = call_math(call, x->type == TYPE_FLOAT64 ? type : TYPE_FLOAT32);
    Groups groups = call_groups(call, &x->shape, axes);
    const Cell *cells = call_cells(call, x);
    Allowed *inverses = call_tensor(call, type, &shape);
    for (size_t i = 0; i < inverses->count; i++) {
        Cell square = group_mean_square(&(Precisions){x->math, inner, inner}, cells, &groups, i);
        allowed_put(inverses, i,
                    inverse_deviation(inner, square, call_real(call, inner, "epsilon")));
    }
    return inverses;
}
