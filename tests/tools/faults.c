#include "tests/tools/faults.h"

#include "model/node_attributes.h"
#include "model/schema.h"
#include "oracle/rounding.h"
#include "support/checked.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void map_elements(Tensor *tensor, Number (*change)(Number)) {
    for (size_t i = 0; tensor && tensor->type != TYPE_STRING && i < tensor->count; i++)
        tensor_set(tensor, i, round_to_type(tensor->type, change(tensor_get(tensor, i))));
}

static Number to_zero(Number x) { return 0; }
static Number not_negative(Number x) { return x < 0 ? 0 : x; }
static Number one_more(Number x) { return x + 1; }
static Number in_16_bits(Number x) { return LESSER(x, INT16_MAX); }
static Number slightly_more(Number x) { return x * 1.0001; }
static Number through_double(Number x) { return (double)x; }
static Number through_int32(Number x) { return wrap_to_integer(TYPE_INT32, x); }
static Number through_half(Number x) { return round_to_float(TYPE_FLOAT16, x); }
static Number beside_one(Number x) { return round_to_float(TYPE_FLOAT32, 1 + x) - 1; }
static Number without_nan(Number x) { return isnan(x) ? 0 : x; }
static Number without_infinity(Number x) { return isinf(x) ? copysignl(65504, x) : x; }

static Number (*change_named(const char *name))(Number) {
    static const struct {
        const char *name;
        Number (*change)(Number);
    } CHANGES[] = {
        {"zero", to_zero},          {"clamp", not_negative},        {"scale", slightly_more},
        {"double", through_double}, {"int32", through_int32},       {"half", through_half},
        {"nan", without_nan},       {"infinity", without_infinity}, {"away", roundl},
        {"next", one_more},         {"int16", in_16_bits},          {"beside-one", beside_one}};
    size_t i = 0;
    while (!string_equal(CHANGES[i].name, name))
        i++;
    return CHANGES[i].change;
}

// The detail is an operand's number and the name of a change: "2zero".
static void change_operand(Site *site, const char *detail) {
    map_elements(site->operands[detail[0] - '0'], change_named(detail + 1));
}

static void change_result(Site *site, const char *detail) {
    map_elements(site->result, change_named(detail));
}

static void forget_attribute(Site *site, const char *name) {
    const Attribute *attribute = attributes_find(site->node.attributes, name);
    if (attribute)
        LIST_ERASE(site->node.attributes, (size_t)(attribute - site->node.attributes.items));
}

static void next_axis(Site *site, const char *name) {
    int rank = site->operands[0] ? site->operands[0]->shape.rank : 0;
    if (rank)
        node_set_attribute(site->arena, &site->node,
                           (Attribute){name, ATTRIBUTE_INT,
                                       .integer = (node_int(&site->node, name) + rank + 1) % rank});
}

static void become(Site *site, const char *op) {
    site->node.schema = schema_find(op, GREATER(site->node.schema->version, 13));
    site->node.op = op;
}

static void swap_operands(Site *site, const char *unused) {
    Tensor *first = site->operands[0];
    site->operands[0] = site->operands[1];
    site->operands[1] = first;
}

static void reverse_list(Site *site, const char *name) {
    Integers given = node_ints(&site->node, name);
    int64_t *reversed = NEW_ARRAY(site->arena, int64_t, given.count);
    for (size_t i = 0; i < given.count; i++)
        reversed[i] = given.items[given.count - 1 - i];
    if (given.count)
        node_set_attribute(site->arena, &site->node,
                           (Attribute){name, ATTRIBUTE_INTS, .integers = {reversed, given.count}});
}

static void spoil_tail(Site *site, const char *unused) {
    Tensor *y = site->result;
    if (y->count > 8 && y->count % 8)
        tensor_set_bits(y, y->count - 1, tensor_get_bits(y, y->count - 2));
}

static void truncate_float(Site *site, const char *unused) {
    Tensor *x = site->operands[0], *y = site->result;
    for (size_t i = 0; y->type == TYPE_FLOAT16 && type_is_float(x->type) && i < y->count; i++)
        if (fabsl(tensor_get(y, i)) > fabsl(tensor_get(x, i)))
            tensor_set_bits(y, i, tensor_get_bits(y, i) - 1);
}

static void round_before_integer(Site *site, const char *unused) {
    if (type_is_integer((ElementType)node_int(&site->node, "to")))
        map_elements(site->operands[0], roundl);
}

static void floor_quotient(Site *site, const char *unused) {
    Tensor *a = site->operands[0], *b = site->operands[1], *y = site->result;
    for (size_t i = 0;
         type_is_integer(y->type) && a->count == y->count && b->count == y->count && i < y->count;
         i++)
        tensor_set(y, i, round_to_type(y->type, floorl(tensor_get(a, i) / tensor_get(b, i))));
}

static void spoil_far_columns(Site *site, const char *unused) {
    Tensor *y = site->result;
    size_t columns = y->shape.rank ? (size_t)y->shape.dims[y->shape.rank - 1] : 1;
    for (size_t i = 0; i < y->count; i++)
        if (i % columns >= 256)
            tensor_set_bits(y, i, tensor_get_bits(y, i - 256));
}

// As a kernel that sized its work when it first ran.
static void keep_first_size(Site *site, const char *unused) {
    const Tensor *first = site->first_result;
    for (size_t i = first ? first->count : SIZE_MAX; i < site->result->count; i++)
        tensor_set_bits(site->result, i, 0);
}

static void round_ties_away(Site *site, const char *unused) {
    Tensor *x = site->operands[0], *scale = site->operands[1];
    for (size_t i = 0; type_is_float(x->type) && scale->count == 1 && i < x->count; i++) {
        Number step = tensor_get(scale, 0), steps = tensor_get(x, i) / step;
        if (fabsl(steps - truncl(steps)) == 0.5)
            tensor_set(x, i, round_to_type(x->type, roundl(steps) * step));
    }
}

static void drop_last_term(Site *site, const char *unused) {
    Tensor *x = site->operands[0];
    if (x->count)
        tensor_set(x, x->count - 1, 0);
}

static void lose_unit_axes(Site *site, const char *unused) {
    Shape *shape = &site->result->shape;
    if (shape->rank && shape->dims[shape->rank - 1] == 1)
        shape->rank--;
}

static void lose_sign_of_type(Site *site, const char *unused) {
    site->result->type = site->result->type == TYPE_INT64 ? TYPE_UINT64 : site->result->type;
}

static void wobble(Site *site, const char *unused) {
    static uint64_t runs;
    if (site->result->count && site->result->type == TYPE_FLOAT32)
        tensor_set_bits(site->result, 0, tensor_get_bits(site->result, 0) ^ (runs++ & 1));
}

static void crash(Site *site, const char *unused) {
    fprintf(stderr, "assertion failed\n");
    abort();
}

static void crash_sometimes(Site *site, const char *unused) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (__builtin_parityl((unsigned long)now.tv_nsec))
        raise(SIGKILL);
}

// As if earlier models had damaged the heap. No check of one model runs this long.
static void crash_when_worn(Site *site, const char *unused) {
    static int runs;
    if (++runs == 200)
        raise(SIGKILL);
}

static void hang(Site *site, const char *unused) {
    for (;;)
        pause();
}

static void eat_memory(Site *site, const char *unused) {
    // Bounded, so that a broken cap cannot take the machine with it.
    for (int blocks = 0; blocks < 128; blocks++)
        memset(arena_allocate(site->arena, 16, 1 << 20), 1, 16 << 20);
    hang(site, NULL);
}

const PlantedFault PLANTED_FAULTS[] = {
    {"missing-goes-false", "TreeEnsembleRegressor", forget_attribute, NULL,
     "nodes_missing_value_tracks_true"},
    {"ensemble-only-sums", "TreeEnsemble", forget_attribute, NULL, "aggregate_function"},
    {"svm-kernel-ignored", "SVMRegressor", forget_attribute, NULL, "kernel_type"},
    {"linear-without-transform", "LinearRegressor", forget_attribute, NULL, "post_transform"},
    {"encoder-default-ignored", "LabelEncoder", forget_attribute, NULL, "default_int64"},
    {"scaler-off-by-1e-4", "Scaler", NULL, change_result, "scale"},
    {"vectorizer-off-by-1e-4", "DictVectorizer", NULL, change_result, "scale"},
    {"lost-zero-point", "DequantizeLinear", change_operand, NULL, "2zero"},
    {"negative-clamped", "DequantizeLinear", change_operand, NULL, "0clamp"},
    {"quantize-lost-zero-point", "QuantizeLinear", change_operand, NULL, "2zero"},
    {"round-half-away", "Round", change_operand, NULL, "0away"},
    {"cast-truncates-float16", "Cast", NULL, truncate_float},
    {"cast-rounds-to-integer", "Cast", round_before_integer},
    {"floor-division", "Div", NULL, floor_quotient},
    {"softmax-axis-off-by-one", "Softmax", next_axis, NULL, "axis"},
    {"cumsum-not-exclusive", "CumSum", forget_attribute, NULL, "exclusive"},
    {"vector-tail", "Mul", NULL, spoil_tail},
    {"exp-off-by-1e-4", "Exp", NULL, change_result, "scale"},
    {"matmul-off-by-1e-4", "MatMul", NULL, change_result, "scale"},
    {"conv-off-by-1e-4", "Conv", NULL, change_result, "scale"},
    {"layernorm-off-by-1e-4", "LayerNormalization", NULL, change_result, "scale"},
    {"int64-through-double", "Abs", NULL, change_result, "double"},
    {"int64-through-int32", "Max", change_operand, NULL, "0int32"},
    {"matmul-in-half-precision", "MatMul", change_operand, NULL, "0half"},
    {"nan-lost", "Add", NULL, change_result, "nan"},
    {"infinity-saturates", "Neg", NULL, change_result, "infinity"},
    {"operands-swapped", "Sub", swap_operands},
    {"gemm-ignores-beta", "Gemm", forget_attribute, NULL, "beta"},
    {"conv-ignores-bias", "Conv", change_operand, NULL, "2zero"},
    {"conv-pads-reversed", "Conv", reverse_list, NULL, "pads"},
    {"perm-reversed", "Transpose", reverse_list, NULL, "perm"},
    {"maxpool-pads-with-zero", "MaxPool", NULL, change_result, "clamp"},
    {"average-ignores-padding", "AveragePool", forget_attribute, NULL, "count_include_pad"},
    {"argmax-first-tie", "ArgMax", forget_attribute, NULL, "select_last_index"},
    {"less-or-equal", "Less", become, NULL, "LessOrEqual"},
    {"ceil-is-round", "Ceil", become, NULL, "Round"},
    {"gelu-ignores-approximation", "Gelu", forget_attribute, NULL, "approximate"},
    {"batchnorm-default-epsilon", "BatchNormalization", forget_attribute, NULL, "epsilon"},
    {"resize-default-coordinates", "Resize", forget_attribute, NULL,
     "coordinate_transformation_mode"},
    {"pad-always-constant", "Pad", forget_attribute, NULL, "mode"},
    {"gather-clamps-negative-index", "Gather", change_operand, NULL, "1clamp"},
    {"scatter-ignores-reduction", "ScatterND", forget_attribute, NULL, "reduction"},
    {"sum-drops-last-term", "ReduceSum", drop_last_term},
    {"keepdims-lost", "ReduceMax", NULL, lose_unit_axes},
    {"wrong-result-type", "Shape", NULL, lose_sign_of_type},
    {"log1p-of-rounded-sum", "Log1p", change_operand, NULL, "0beside-one"},
    {"expm1-of-rounded-power", "Expm1", NULL, change_result, "beside-one"},
    {"gate-and-value-swapped", "SwiGLU", swap_operands},
    {"geglu-ignores-approximation", "GeGLU", forget_attribute, NULL, "approximate"},
    {"always-the-first-expert", "GroupedMatMul", change_operand, NULL, "2zero"},
    {"running-log-sum-in-half-precision", "LogCumSumExp", NULL, change_result, "half"},
    {"pack-off-by-one", "Pack", NULL, change_result, "next"},
    {"unpack-tail", "Unpack", NULL, spoil_tail},
    {"packed-blocks-clamped", "DequantizePacked", NULL, change_result, "clamp"},
    {"attention-ignores-window", "Attention", forget_attribute, NULL, "left_window_size"},
    {"packed-zero-points-lost", "MatMulNBits", change_operand, NULL, "3zero"},
    {"table-clamps-negative-index", "GatherBlockQuantized", change_operand, NULL, "1clamp"},
    {"fused-factor-lost", "FusedMatMul", forget_attribute, NULL, "alpha"},
    {"integer-addend-lost", "QGemm", change_operand, NULL, "6zero"},
    {"second-zero-point-lost", "QLinearAdd", change_operand, NULL, "5zero"},
    {"quantized-lstm-bias-lost", "DynamicQuantizeLSTM", change_operand, NULL, "3zero"},
    {"saturation", "MatMulInteger", NULL, change_result, "int16"},
    {"integer-product-off-by-one", "MatMulInteger", NULL, change_result, "next"},
    {"window-ignored", "GroupQueryAttention", forget_attribute, NULL, "local_window_size"},
    {"projection-bias-lost", "com.microsoft.Attention", change_operand, NULL, "2zero"},
    {"pairs-never-interleaved", "com.microsoft.RotaryEmbedding", forget_attribute, NULL,
     "interleaved"},
    {"skip-norm-bias-lost", "SkipLayerNormalization", change_operand, NULL, "4zero"},
    {"swiglu-unlimited", "MoE", forget_attribute, NULL, "swiglu_limit"},
    {"wrong-past-256-columns", "MatMul", NULL, spoil_far_columns},
    {"stale-size", "Relu", NULL, keep_first_size},
    {"quantize-ties-away", "QuantizeLinear", round_ties_away},
    {"layernorm-default-epsilon", "LayerNormalization", forget_attribute, NULL, "epsilon"},
    {"wobble", "Tanh", NULL, wobble},
    {"crash", "Tanh", crash},
    {"flaky", "Tanh", crash_sometimes},
    {"worn", "Tanh", crash_when_worn},
    {"hang", "Tanh", hang},
    {"memory", "Tanh", eat_memory},
    {0},
};
