// Casts and linear quantization.
#include "backends/cuda/operators/operators.h"

static const Array *cast_as_told(Call *call, const Array *x, bool infinity_saturates) {
    const char *mode = node_string(call->job->node, "round_mode");
    bool saturates = type_is_float(call->type) && type_facts(call->type)->bits == 8 &&
                     call_int(call, "saturate");
    Step step = {STEP_Cast, .settings = {{!saturates           ? SATURATE_NOTHING
                                          : infinity_saturates ? SATURATE_ALL
                                                               : SATURATE_FINITE},
                                         {string_equal(mode, "down")      ? ROUND_DOWN
                                          : string_equal(mode, "nearest") ? ROUND_NEAREST
                                                                          : ROUND_UP}}};
    return array_step(call->gpu, step, call->type, x, NULL, NULL);
}

static const Array *cast(Call *call) {
    return cast_as_told(call, call->inputs[0],
                        type_facts(call->type)->has_negative_zero || job_version(call->job) >= 24);
}

// A scale or zero point that broadcasts to the input.
static const Array *parameter(Call *call, size_t index) {
    const Array *given = call->inputs[index];
    const Shape *shape = &call->inputs[0]->shape;
    if (!given || shape_count(&given->shape) == 1)
        return given ? array_reshape(call->gpu, given, &SCALAR) : NULL;
    int axis = from_front(job_has(call->job, "axis") ? call_int(call, "axis") : 1, shape->rank);
    int64_t block = call_int(call, "block_size");
    if (block <= 0)
        return cuda_along(call->gpu, given, shape->rank, axis);
    const Array *blocks =
        array_with(call->gpu, STEP_Div,
                   cuda_count_along(call->gpu, shape->rank, axis, shape->dims[axis]), block);
    return cuda_take(call->gpu, array_reshape(call->gpu, given, &call->inputs[1]->shape), axis,
                     blocks);
}

const Array *cuda_quantized(Gpu *gpu, const Array *steps, const Array *zero, ElementType type) {
    const Array *value =
        array_apply(gpu, STEP_Round, array_cast(gpu, steps, working_type(steps->type)), NULL);
    if (zero)
        value = array_apply(gpu, STEP_Add, value, array_cast(gpu, zero, value->type));
    return array_cast(gpu,
                      array_with(gpu, STEP_Min,
                                 array_with(gpu, STEP_Max, value, type_facts(type)->lowest),
                                 type_facts(type)->largest),
                      type);
}

const Array *cuda_centred(Gpu *gpu, const Array *x, const Array *zero) {
    x = array_cast(gpu, x, TYPE_INT32);
    return zero ? array_apply(gpu, STEP_Sub, x, array_cast(gpu, zero, TYPE_INT32)) : x;
}

static const Array *quantize(Call *call) {
    Gpu *gpu = call->gpu;
    const Array *scale = parameter(call, 1), *zero = parameter(call, 2);
    ElementType precision =
        call_int(call, "precision") ? (ElementType)call_int(call, "precision") : scale->type;
    precision = type_set_has(FLOAT_TYPES, precision) ? precision : TYPE_FLOAT64;
    const Array *steps = array_apply(gpu, STEP_Div, array_cast(gpu, call->inputs[0], precision),
                                     array_cast(gpu, scale, precision));
    if (!type_is_float(call->type))
        return cuda_quantized(gpu, steps, zero, call->type);
    steps = array_cast(gpu, steps, TYPE_FLOAT64);
    return cast_as_told(
        call, zero ? array_apply(gpu, STEP_Add, steps, array_cast(gpu, zero, TYPE_FLOAT64)) : steps,
        true);
}

static const Array *dequantize(Call *call) {
    Gpu *gpu = call->gpu;
    ElementType type = call->inputs[0]->type == TYPE_INT32 ? TYPE_FLOAT64 : TYPE_FLOAT32;
    const Array *x = array_cast(gpu, call->inputs[0], type), *zero = parameter(call, 2);
    if (zero)
        x = array_apply(gpu, STEP_Sub, x, array_cast(gpu, zero, type));
    return call_result(call,
                       array_apply(gpu, STEP_Mul, x, array_cast(gpu, parameter(call, 1), type)));
}

static const Array *quantize_dynamically(Call *call) {
    Gpu *gpu = call->gpu;
    const Array *x = call->inputs[0];
    const Array *low = array_with(
        gpu, STEP_Min,
        array_reshape(gpu, array_reduce(gpu, x, ~0U, FOLD_MIN, GIVES_VALUE), &SCALAR), 0);
    const Array *high = array_with(
        gpu, STEP_Max,
        array_reshape(gpu, array_reduce(gpu, x, ~0U, FOLD_MAX, GIVES_VALUE), &SCALAR), 0);
    const Array *step = array_with(gpu, STEP_Div, array_apply(gpu, STEP_Sub, high, low), UINT8_MAX);
    const Array *scale = call->outputs[1] =
        array_settle(gpu, array_select(gpu, array_with(gpu, STEP_Greater, step, 0), step,
                                       array_literal(gpu, TYPE_FLOAT32, 1)));
    call->outputs[2] = array_settle(
        gpu, cuda_quantized(
                 gpu, array_apply(gpu, STEP_Div, array_apply(gpu, STEP_Neg, low, NULL), scale),
                 NULL, TYPE_UINT8));
    return cuda_quantized(gpu, array_apply(gpu, STEP_Div, x, scale), call->outputs[2], TYPE_UINT8);
}

const CudaOperator CUDA_CONVERSION_OPERATORS[] = {
    {"Cast", cast},
    {"CastLike", cast},
    {"QuantizeLinear", quantize},
    {"DequantizeLinear", dequantize},
    {"DynamicQuantizeLinear", quantize_dynamically},
    {0},
};
