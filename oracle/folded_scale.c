#include "oracle/folded_scale.h"

static const Rule FOLDED_SCALE = {
    "folded-scale", BASIS_SILENT,
    "a scale may be folded into an operand of the product before it, which may then overflow"};

static Number largest_finite(const Allowed *tensor) {
    Number largest = 0;
    for (size_t i = 0; i < tensor->count; i++) {
        Number size = fabsl(allowed_get(tensor, i).nominal);
        largest = isfinite(size) ? GREATER(largest, size) : largest;
    }
    return largest;
}

// Infinite if any element, or its reciprocal, is not finite.
static Number largest_scale(const Allowed *tensor, bool divides, Number addend) {
    Number largest = 0;
    for (size_t i = 0; i < tensor->count; i++) {
        Number size = fabsl(allowed_get(tensor, i).nominal + addend);
        size = divides ? 1 / size : size;
        largest = isnan(size) ? INFINITY : GREATER(largest, size);
    }
    return largest;
}

// The most that an operand of the product may come to, once this node is folded in. Zero if there
// is no such product.
static Number folded_operand(const Call *call) {
    const Node *node = call->node;
    const Allowed *const *inputs = call->inputs;
    if (node_is(node, "MatMul") || node_is(node, "Gemm") || node_is(node, "Conv") ||
        node_is(node, "ConvTranspose"))
        return GREATER(GREATER(largest_finite(inputs[0]), largest_finite(inputs[1])), LDBL_MIN);
    size_t side = !inputs[0]->folded_operand && (node_is(node, "Mul") || node_is(node, "Add"));
    Number operand = inputs[side]->folded_operand;
    if (operand == 0)
        return 0;
    if (node_is(node, "Mul") || node_is(node, "Div"))
        return operand * largest_scale(inputs[1 - side], node_is(node, "Div"), 0);
    if (node_is(node, "BatchNormalization"))
        return operand * largest_scale(inputs[1], false, 0) *
               sqrtl(largest_scale(inputs[4], true, node_float(node, "epsilon")));
    return node_is(node, "Add") || node_is(node, "Transpose") || node_is(node, "Reshape") ||
                   node_is(node, "Identity")
               ? operand
               : 0;
}

const Allowed *allow_folded_scale(Call *call, const Allowed *output) {
    if (output->kind != VALUE_TENSOR || !type_is_float(output->type) || !call->input_count ||
        !call->inputs[0])
        return output;
    Number operand = folded_operand(call);
    if (operand == output->folded_operand)
        return output;
    Allowed *marked = CLONE(call->arena, output);
    marked->folded_operand = operand;
    if (operand <= output->math->largest)
        return marked;
    marked->cells = NEW_ARRAY(call->arena, Cell, output->count);
    marked->concrete = NULL;
    marked->folded_operand = 0;
    for (size_t i = 0; i < output->count; i++)
        marked->cells[i] = cell_open(&FOLDED_SCALE, allowed_get(output, i).nominal);
    return marked;
}
