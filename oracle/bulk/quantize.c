// Quantizing and dequantizing large tensors of small integers, as a whole or by axis.
#include "oracle/bulk/bulk.h"
#include "oracle/operators/conversion/quantization.h"

#define SMALL_INTEGERS (TYPES(INT8) | TYPES(UINT8) | TYPES(INT16) | TYPES(UINT16))

typedef struct {
    Reader scales, zero_points; // the second has no tensor if that input is omitted
} Parameters;

static bool read_parameters(Call *call, Parameters *parameters) {
    const Allowed *x = call->inputs[0], *scale = call->inputs[1], *zero_point = call_input(call, 2);
    if (node_int(call->node, "block_size") || node_int(call->node, "output_dtype") ||
        node_int(call->node, "precision") || !is_bulk_float(scale) || scale->shape.rank > 1 ||
        (zero_point && !shape_equal(&zero_point->shape, &scale->shape)))
        return false;
    Shape view = SCALAR;
    if (scale->count > 1) {
        int axis = call_axis(call, node_int(call->node, "axis"), x->shape.rank);
        if (call->version < 13 || scale->shape.dims[0] != x->shape.dims[axis])
            return false;
        view = shape_reduced(&x->shape, ~axis_span(axis, axis + 1), true);
    }
    *parameters = (Parameters){call_reader(call, scale, &view, &x->shape)};
    if (zero_point)
        parameters->zero_points = call_reader(call, zero_point, &view, &x->shape);
    return true;
}

typedef struct {
    double x[BLOCK], scales[BLOCK], zeros[BLOCK], radii[BLOCK];
} Block;

static size_t load_block(Call *call, const Parameters *parameters, size_t start, Block *block) {
    size_t count = LESSER(call->inputs[0]->count - start, BLOCK);
    numbers_load(call->inputs[0]->concrete, start, count, block->x);
    if (!parameters || (start && parameters->scales.tensor->count == 1))
        return count;
    reader_load(&parameters->scales, start, count, block->scales);
    if (parameters->zero_points.tensor)
        reader_load(&parameters->zero_points, start, count, block->zeros);
    return count;
}

// Near a tie either step is right. A fused kernel comes as near as allow_folding has it.
VECTORIZED static void quantize_block(Block *block, size_t count, double relative, double absolute,
                                      double lowest, double largest) {
    for (size_t i = 0; i < count; i++) {
        double steps = block->x[i] / block->scales[i], whole = rint(steps);
        double y = block->scales[i] == 0 ? NAN : whole + block->zeros[i];
        bool tied = 0.5 - fabs(steps - whole) <= relative * fabs(steps) + absolute;
        block->radii[i] = tied & (y >= lowest - 1) & (y <= largest + 1);
        block->x[i] = y < lowest ? lowest : y > largest ? largest : y;
    }
}

// Without parameters, the block holds the one scale and zero point.
static void quantize(Call *call, const Parameters *parameters, Block *block, ElementType type) {
    const Allowed *x = call->inputs[0];
    const TypeFacts *facts = type_facts(type);
    Sink sink = call_sink(call, 0, type, &x->shape);
    double relative = 2 * (double)x->math->unit + (facts->bits <= 8 ? (double)MULTIPLIER_ERROR : 0);
    for (size_t start = 0; start < x->count; start += BLOCK) {
        size_t count = load_block(call, parameters, start, block);
        quantize_block(block, count, relative, (double)FOLDED_ERROR, (double)facts->lowest,
                       (double)facts->largest);
        sink_put(&sink, start, count, block->x, block->radii);
    }
}

static bool run_quantize(Call *call, const BulkOperator *row) {
    const Allowed *zero_point = call_input(call, 2);
    ElementType type = zero_point ? zero_point->type : TYPE_UINT8;
    Parameters parameters;
    if (!type_set_has(SMALL_INTEGERS, type) || call->inputs[0]->type != call->inputs[1]->type ||
        (call->inputs[0]->type != TYPE_FLOAT32 && type_facts(type)->bits > 8) ||
        !read_parameters(call, &parameters))
        return false;
    quantize(call, &parameters, SCRATCH(call, Block, 1), type);
    return true;
}

VECTORIZED static void dequantize_block(Block *block, size_t count) {
    for (size_t i = 0; i < count; i++)
        block->x[i] = (block->x[i] - block->zeros[i]) * block->scales[i];
}

static bool run_dequantize(Call *call, const BulkOperator *row) {
    const Allowed *x = call->inputs[0];
    Parameters parameters;
    if (!type_set_has(SMALL_INTEGERS, x->type) || !read_parameters(call, &parameters))
        return false;
    Sink sink = call_sink(call, 0, call->inputs[1]->type, &x->shape);
    Block *block = SCRATCH(call, Block, 1);
    for (size_t start = 0; start < x->count; start += BLOCK) {
        size_t count = load_block(call, &parameters, start, block);
        dequantize_block(block, count);
        sink_put(&sink, start, count, block->x, NULL);
    }
    return true;
}

static double put_scalar(Call *call, size_t index, ElementType type, double value, double radius) {
    Sink sink = call_sink(call, index, type, &SCALAR);
    sink_put(&sink, 0, 1, &value, &radius);
    return (double)tensor_get(sink.tensor, 0);
}

static bool run_dynamic_quantize(Call *call, const BulkOperator *row) {
    Block *block = SCRATCH(call, Block, 1);
    double least = 0, most = 0, total = 0;
    for (size_t start = 0; start < call->inputs[0]->count; start += BLOCK) {
        for (size_t i = 0, count = load_block(call, NULL, start, block); i < count; i++) {
            least = LESSER(least, block->x[i]);
            most = GREATER(most, block->x[i]);
            total += block->x[i];
        }
    }
    double exact = (most - least) / UINT8_MAX;
    if (!isfinite(total) || exact < FLT_MIN || most - least > FLT_MAX)
        return false;
    double scale = put_scalar(call, 1, TYPE_FLOAT32, exact, 3 * FLT_EPSILON * exact);
    double steps = -least / scale;
    bool tied = 0.5 - fabs(steps - rint(steps)) <= (double)FOLDED_ERROR;
    double zero_point = put_scalar(call, 2, TYPE_UINT8, rint(steps), tied);
    for (size_t i = 0; i < BLOCK; i++) {
        block->scales[i] = scale;
        block->zeros[i] = zero_point;
    }
    quantize(call, NULL, block, TYPE_UINT8);
    return true;
}

const BulkOperator QUANTIZE_BULK[] = {
    {"QuantizeLinear", run_quantize},
    {"DequantizeLinear", run_dequantize},
    {"DynamicQuantizeLinear", run_dynamic_quantize},
    {0},
};
