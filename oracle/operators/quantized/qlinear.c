// Standard operators on quantized tensors: dequantize, compute in float32, and quantize again.
#include "oracle/indexing.h"
#include "oracle/operators/quantized/wrapping.h"

// Later pools drop a last window that starts in the padding. The formulas given for these do not.
enum { POOL_OPSET = 21 };

// The input at `index`, which its scale and zero point follow.
static const Allowed *dequantized(Call *call, size_t index) {
    const Allowed *scale = call_as_scalar(call, call->inputs[index + 1]);
    return call_opened_by_scale(call,
                                APPLY(call, "DequantizeLinear", call->inputs[index], scale,
                                      call_as_scalar(call, call_input(call, index + 2))),
                                scale);
}

// Sets the output, whose scale is the input at `index`, before its zero point.
static void quantize_result(Call *call, const Allowed *real, size_t index) {
    const Allowed *zero_point = call_as_scalar(call, call_input(call, index + 1));
    call_set_output(
        call, 0,
        APPLY(call, "QuantizeLinear", real, call_as_scalar(call, call->inputs[index]),
              zero_point ? zero_point : call_scalar_of(call, call_output_type(call, 0), 0)));
}

static void run_unary(Call *call) {
    bool last = node_int(call->node, "channels_last");
    const Allowed *x = dequantized(call, 0);
    const Allowed *y = call_wrapped(call, call->row->details, POOL_OPSET,
                                    OPERANDS(last ? call_channels_first(call, x) : x));
    quantize_result(call, last ? call_channels_last(call, y) : y, 3);
}

static void run_binary(Call *call) {
    quantize_result(call,
                    APPLY(call, call->row->details, dequantized(call, 0), dequantized(call, 3)), 6);
}

static void run_softmax(Call *call) {
    enum { FLATTENS = 12, TAKES_ONE_AXIS };
    int opset = node_int(call->node, "opset") <= FLATTENS ? FLATTENS : TAKES_ONE_AXIS;
    quantize_result(call, call_wrapped(call, "Softmax", opset, OPERANDS(dequantized(call, 0))), 3);
}

static void run_where(Call *call) {
    quantize_result(
        call, APPLY(call, "Where", call->inputs[0], dequantized(call, 1), dequantized(call, 4)), 7);
}

static void run_concat(Call *call) {
    enum { FIRST_PART = 2, INPUTS_OF_PART = 3 };
    REQUIRE(call, call->input_count % INPUTS_OF_PART == FIRST_PART,
            "each tensor needs a scale and a zero point");
    AllowedList parts = {0};
    for (size_t i = FIRST_PART; i < call->input_count; i += INPUTS_OF_PART) {
        REQUIRE(call, call->inputs[i + 1]->type == TYPE_FLOAT32, "a scale is not float32");
        LIST_PUSH(call->arena, parts, dequantized(call, i));
    }
    quantize_result(call, call_wrapped(call, "Concat", NEWEST_OPSET, parts), 0);
}

// These two work on the integers themselves.
static void run_on_image(Call *call) {
    bool last = !schema_attribute(call->node->schema, "channels_last") ||
                node_int(call->node, "channels_last");
    AllowedList inputs = {0};
    for (size_t i = 0; i < call->input_count; i++)
        LIST_PUSH(call->arena, inputs,
                  last && !i ? call_channels_first(call, call->inputs[i]) : call->inputs[i]);
    const Allowed *y = call_wrapped(call, call->row->details, POOL_OPSET, inputs);
    call_set_output(call, 0, last ? call_channels_last(call, y) : y);
}

// Unlike the standard QuantizeLinear and DequantizeLinear, these have no default axis, and may go
// by axis on a vector.
static void run_conversion(Call *call) {
    const Allowed *x = call->inputs[0], *scale = call->inputs[1], *zero_point = call_input(call, 2);
    int rank = x->shape.rank;
    if (scale->count == 1) {
        call_set_output(call, 0,
                        APPLY(call, call->row->details, x, call_as_scalar(call, scale),
                              call_as_scalar(call, zero_point)));
        return;
    }
    REQUIRE(call, node_attribute(call->node, "axis"), "without an axis the scale must be a scalar");
    int axis = call_axis(call, node_int(call->node, "axis"), rank);
    Shape folded = SHAPE((int64_t)shape_span(&x->shape, 0, axis), x->shape.dims[axis],
                         (int64_t)shape_span(&x->shape, axis + 1, rank));
    const Allowed *y =
        APPLY(call, call->row->details, call_reshaped(call, x, &folded), scale, zero_point);
    call_set_output(call, 0, call_reshaped(call, y, &x->shape));
}

const Operator QLINEAR_OPERATORS[] = {
    {"QLinearSigmoid", run_unary, .details = "Sigmoid"},
    {"QLinearLeakyRelu", run_unary, .details = "LeakyRelu"},
    {"QLinearAveragePool", run_unary, .details = "AveragePool"},
    {"QLinearGlobalAveragePool", run_unary, .details = "GlobalAveragePool"},
    {"QLinearAdd", run_binary, .details = "Add"},
    {"QLinearMul", run_binary, .details = "Mul"},
    {"QLinearSoftmax", run_softmax},
    {"QLinearWhere", run_where},
    {"QLinearConcat", run_concat},
    {"com.microsoft.QLinearConv", run_on_image, .details = "QLinearConv"},
    {"NhwcMaxPool", run_on_image, .details = "MaxPool"},
    {"com.microsoft.QuantizeLinear", run_conversion, .details = "QuantizeLinear"},
    {"com.microsoft.DequantizeLinear", run_conversion, .details = "DequantizeLinear"},
    {0},
};
