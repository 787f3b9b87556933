#include "oracle/folded_scale.h"
#include "oracle/indexing.h"
#include "support/text.h"

static const Rule RULE_FOLDED_SCALE = {
    "folded-scale", BASIS_SILENT,
    "a scale may be folded into an operand of the product before it, which may then overflow",
    .of_pairs = true};

// Infinite if the element, or its reciprocal, is not finite.
static Number scale_at(const Allowed *tensor, size_t index, bool divides, Number addend) {
    Number size = fabsl(allowed_get(tensor, index).nominal + addend);
    size = divides ? 1 / size : size;
    return isnan(size) ? INFINITY : size;
}

// For each element of the output, the factor that this node applies; NULL if it applies none.
static Number *scales_of(Call *call, const Allowed *output) {
    const Node *node = call->node;
    const Allowed *const *inputs = call->inputs;
    bool divides = node_is(node, "Div"), normalizes = node_is(node, "BatchNormalization");
    if (!divides && !normalizes && !node_is(node, "Mul"))
        return NULL;
    const Allowed *scale = inputs[inputs[0]->folded_operand != 0];
    Shape shape = scale->shape;
    // Either operand can take a factor for each row or for each column, but none for each element.
    if (shape.rank >= 2 && shape.dims[shape.rank - 1] > 1 && shape.dims[shape.rank - 2] > 1)
        return NULL;
    while (normalizes && shape.rank < output->shape.rank - 1)
        shape.dims[shape.rank++] = 1;
    const size_t *offsets = normalizes && output->shape.rank < 2
                                ? SCRATCH(call, size_t, output->count)
                                : call_broadcast_offsets(call, &shape, &output->shape);
    Number *scales = SCRATCH(call, Number, output->count);
    for (size_t i = 0; i < output->count; i++)
        scales[i] =
            scale_at(scale, offsets[i], divides, 0) *
            (normalizes ? sqrtl(scale_at(inputs[4], offsets[i], true, node_float(node, "epsilon")))
                        : 1);
    return scales;
}

// It scales or shifts, or only lays the elements out anew, or here does nothing and may be removed.
static bool lets_scale_through(const Node *node, const Allowed *input, const Allowed *output) {
    static const char *const ALWAYS[] = {"BatchNormalization",
                                         "Div",
                                         "Flatten",
                                         "Identity",
                                         "Reshape",
                                         "Squeeze",
                                         "Sub",
                                         "Sum",
                                         "Transpose",
                                         "Unsqueeze",
                                         NULL};
    static const char *const IF_IDLE[] = {"Cast", "CastLike", "Concat", "Dropout", "Expand",
                                          "Pad",  "Slice",    "Split",  "Tile",    NULL};
    return node_is_one_of(node, ALWAYS) ||
           (node_is_one_of(node, IF_IDLE) && input->type == output->type &&
            shape_equal(&input->shape, &output->shape));
}

// Terms that cancel may overflow on the way to a result that fits.
static Number largest_in_product(const Allowed *a, const Allowed *b, const Allowed *product) {
    uint32_t terms = 1;
    for (size_t i = 0; product->cells && i < product->count; i++)
        terms = GREATER(terms, product->cells[i].terms);
    Number first = allowed_largest_finite(a), second = allowed_largest_finite(b);
    return GREATER(GREATER(first, second), terms > 1 ? first * second * terms : 0);
}

// The largest operand or partial sum of the product that this node is or may be folded into, with
// the scales between them. Zero if there is no such product.
static Number product_operand(const Call *call, const Allowed *output) {
    const Node *node = call->node;
    const Allowed *const *inputs = call->inputs;
    if (word_is_among(node->op, "MatMul Gemm Conv ConvTranspose FusedMatMul TransposeMatMul"))
        return GREATER(largest_in_product(inputs[0], inputs[1], output), LDBL_MIN);
    if (node_is(node, "Mul") || node_is(node, "Add"))
        return inputs[inputs[0]->folded_operand == 0]->folded_operand;
    return inputs[0]->folded_operand != 0 && lets_scale_through(node, inputs[0], output)
               ? inputs[0]->folded_operand
               : 0;
}

const Allowed *allow_folded_scale(Call *call, const Allowed *output) {
    if (output->kind != VALUE_TENSOR || !type_is_float(output->type) || !call->input_count ||
        !call->inputs[0])
        return output;
    Number operand = product_operand(call, output);
    const Number *scales = operand != 0 ? scales_of(call, output) : NULL;
    if (!scales && operand == output->folded_operand)
        return output;
    Allowed *marked = CLONE(call->arena, output);
    marked->folded_operand = scales ? 0 : operand;
    for (size_t i = 0; scales && i < output->count; i++) {
        if (operand * scales[i] <= output->math->largest) {
            marked->folded_operand = GREATER(marked->folded_operand, operand * scales[i]);
            continue;
        }
        if (marked->cells == output->cells) {
            marked->cells = SCRATCH(call, Cell, output->count);
            marked->concrete = NULL;
            Cell *kept = SCRATCH(call, Cell, output->count);
            for (size_t k = 0; k < output->count; k++)
                marked->cells[k] = kept[k] = allowed_get(output, k);
            // An overflow gives infinity or NaN here. Only later nodes can make anything of that.
            marked->if_finite = kept;
        }
        marked->cells[i] = cell_open(&RULE_FOLDED_SCALE, marked->cells[i].nominal);
    }
    return marked;
}
