#include "oracle/operators/transformer/expert_weights.h"

#include "oracle/bulk/numbers.h"
#include "oracle/operators/quantized/coarse.h"
#include "oracle/operators/transformer/parts.h"

static const Allowed *layer_input(Call *call, int number, const char *name) {
    return call_named_input(call, arena_format(call->arena, "fc%d_%s", number, name));
}

static bool has_shape(const Allowed *x, const Shape *shape) {
    return !x || shape_equal(&x->shape, shape);
}

static void take_quantization(Call *call, int number, int64_t experts, Layer *layer) {
    const char *own_bits = arena_format(call->arena, "fc%d_expert_weight_bits", number);
    int64_t bits = node_int(call->node,
                            node_attribute(call->node, own_bits) ? own_bits : "expert_weight_bits");
    int64_t block = GREATER(node_int(call->node, "block_size"), 0), rows = layer->rows;
    if (!string_equal(node_string(call->node, "quant_type"), "int") ||
        node_int(call->node, "weights_prepacked") == 1)
        call_beyond(call, "the oracle has only integer weights in their plain layout");
    layer->bits = bits;
    layer->block = block;
    layer->scales = layer_input(call, number, "scales");
    layer->zero_points = layer_input(call, number, "zero_points");
    REQUIRE(call,
            layer->weights->type == TYPE_UINT8 && layer->scales &&
                type_set_has(FLOAT_TYPES, layer->scales->type),
            "integer weights need bytes and float scales");
    REQUIRE(call,
            (bits == 2 || bits == 3 || bits == 4 || bits == 8) && layer->depth * bits % 8 == 0,
            "the bits of a weight are unknown, or a row does not fill whole bytes");
    REQUIRE(call, !block || (block >= 16 && !(block & (block - 1)) && layer->depth % block == 0),
            "block_size is no power of two from 16 on that divides the sizes");
    int64_t blocks = block ? layer->depth / block : 0;
    REQUIRE(call,
            block
                ? has_shape(layer->scales, &SHAPE(experts, rows, blocks)) &&
                      has_shape(layer->zero_points, &SHAPE(experts, rows, (blocks * bits + 7) / 8))
                : has_shape(layer->scales, &SHAPE(experts, rows)) &&
                      has_shape(layer->zero_points, &SHAPE(experts, (rows * bits + 7) / 8)),
            "the scales or zero points of FC%d do not fit its weights", number);
}

Layer call_layer(Call *call, int number, int64_t experts, int64_t depth) {
    Layer layer = {.weights = layer_input(call, number, "experts_weights"),
                   .bias = layer_input(call, number, "experts_bias"),
                   .depth = depth};
    REQUIRE(call, layer.weights || !layer.bias, "FC%d has a bias and no weights", number);
    if (!layer.weights)
        return layer;
    REQUIRE(call, layer.weights->shape.rank == 3 && layer.weights->count && depth <= INT32_MAX,
            "the weights of FC%d are no stack of matrices", number);
    layer.rows = layer.weights->shape.dims[1];
    if (!type_set_has(FLOAT_TYPES, layer.weights->type))
        take_quantization(call, number, experts, &layer);
    REQUIRE(call,
            has_shape(layer.weights,
                      &SHAPE(experts, layer.rows, layer.bits ? depth * layer.bits / 8 : depth)) &&
                has_shape(layer.bias, &SHAPE(experts, layer.rows)),
            "the weights or the bias of FC%d do not fit the sizes", number);
    return layer;
}

static const Allowed *of_expert(Call *call, const Allowed *x, int64_t expert, const Shape *shape) {
    return call_reshaped(call, call_sliced(call, x, 0, expert, 1, 1), shape);
}

// The bytes of one expert, with one to spare at the end.
static const uint8_t *bytes_of(Call *call, const Allowed *x, int64_t expert) {
    size_t count = shape_span(&x->shape, 1, x->shape.rank);
    Integers values = call_integers(call, of_expert(call, x, expert, &SHAPE((int64_t)count)));
    uint8_t *bytes = SCRATCH(call, uint8_t, count + 1);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)values.items[i];
    return bytes;
}

// Codes fill each byte from its lowest bit on.
static int code_at(const uint8_t *bytes, int64_t index, int64_t bits) {
    const uint8_t *first = bytes + index * bits / 8;
    return (first[0] | first[1] << 8) >> index * bits % 8 & ((1 << bits) - 1);
}

static const Allowed *dequantized_matrix(Call *call, const Layer *layer, int64_t expert,
                                         ElementType type) {
    int64_t length = layer->block ? layer->block : layer->depth, blocks = layer->depth / length;
    const uint8_t *codes = bytes_of(call, layer->weights, expert);
    const uint8_t *zeros = layer->zero_points ? bytes_of(call, layer->zero_points, expert) : NULL;
    int64_t bits = layer->bits;
    Allowed *levels = call_concrete(call, type, &SHAPE(layer->rows, blocks, length), NULL);
    double *numbers = SCRATCH(call, double, (size_t)length);
    for (int64_t i = 0; i < layer->rows * blocks; i++) {
        int zero = !zeros ? 1 << (bits - 1)
                   : !layer->block
                       ? code_at(zeros, i, bits)
                       : code_at(zeros + i / blocks * ((blocks * bits + 7) / 8), i % blocks, bits);
        for (int64_t k = 0; k < length; k++)
            numbers[k] = code_at(codes, i * length + k, bits) - zero;
        numbers_store((Tensor *)levels->concrete, (size_t)(i * length), (size_t)length, numbers);
    }
    const Allowed *scales = of_expert(call, layer->scales, expert, &SHAPE(layer->rows, blocks, 1));
    return call_reshaped(call, APPLY(call, "Mul", levels, call_cast(call, scales, type)),
                         &SHAPE(layer->rows, layer->depth));
}

// No block is named, and none has a longer step than the whole row.
static const Allowed *as_if_quantized(Call *call, const Allowed *x) {
    Allowed *loose = call_tensor(call, x->type, &x->shape);
    for (size_t i = 0; i < x->count; i++)
        loose->cells[i] = allowed_get(x, i);
    for (size_t start = 0, length = (size_t)x->shape.dims[1]; start < x->count; start += length)
        cells_allow_int8(loose->cells + start, length,
                         cells_magnitude(loose->cells + start, length));
    return call_as_operand(call, loose);
}

// The scale of the weights may be applied before the codes are summed, or after.
static const Allowed *with_sums_apart(Call *call, const Layer *layer, int64_t expert,
                                      const Allowed *x, const Allowed *y) {
    size_t rows = (size_t)layer->rows, depth = (size_t)layer->depth,
           scales = shape_span(&layer->scales->shape, 1, layer->scales->shape.rank);
    Number scale = 1;
    for (size_t i = 0; i < scales; i++)
        scale =
            fmaxl(scale, cell_magnitude(allowed_get(layer->scales, (size_t)expert * scales + i)));
    Allowed *loose = call_tensor(call, y->type, &y->shape);
    for (size_t start = 0; start < y->count; start += rows) {
        Number reach = 0;
        for (size_t k = 0; k < depth; k++)
            reach += cell_magnitude(allowed_get(x, start / rows * depth + k));
        reach = ldexpl(reach * scale, (int)layer->bits);
        for (size_t i = start; i < start + rows; i++)
            loose->cells[i] = cell_allow_sums_apart(allowed_get(y, i), reach);
    }
    return call_as_operand(call, loose);
}

const Allowed *call_through_layer(Call *call, const Layer *layer, int64_t expert,
                                  const Allowed *x) {
    const Allowed *matrix =
        layer->bits ? dequantized_matrix(call, layer, expert, x->type)
                    : of_expert(call, layer->weights, expert, &SHAPE(layer->rows, layer->depth));
    bool in_int8 =
        layer->block &&
        (layer->bits == 8 || (layer->bits == 4 && node_int(call->node, "accuracy_level") == 4));
    const Allowed *y = call_projected(
        call, in_int8 ? as_if_quantized(call, x) : x, matrix, true,
        layer->bias ? of_expert(call, layer->bias, expert, &SHAPE(layer->rows)) : NULL);
    return in_int8 ? with_sums_apart(call, layer, expert, x, y) : y;
}
