// Arithmetic, logic and activations, each a step of a formula.
#include "backends/cuda/operators/operators.h"

static const Array *apply_step(Call *call, StepCode code) {
    const Array *x = call->inputs[0];
    Step step = {code};
    for (size_t i = 0; i < COUNT_OF(step.settings) && call->row->attributes[i]; i++) {
        const Attribute *setting = node_attribute(call->job->node, call->row->attributes[i]);
        step.settings[i].real =
            setting->kind == ATTRIBUTE_INT ? (float)setting->integer : setting->real;
    }
    if (!type_is_float(x->type) && (code == STEP_Erf || code == STEP_Shrink))
        return call_decline(call, "integers are not supported");
    return array_step(call->gpu, step, call->type, x, call->inputs[1],
                      code == STEP_Where ? call->inputs[2] : NULL);
}

static const Array *one_step(Call *call) { return apply_step(call, (StepCode)call->row->variant); }
static const Array *mod(Call *call) {
    return apply_step(call, call_int(call, "fmod") ? STEP_FMOD : STEP_Mod);
}

static const Array *gelu(Call *call) {
    return apply_step(call, string_equal(node_string(call->job->node, "approximate"), "tanh")
                                ? STEP_TANH_GELU
                                : STEP_Gelu);
}

static const Array *bit_shift(Call *call) {
    return apply_step(call, string_equal(node_string(call->job->node, "direction"), "LEFT")
                                ? STEP_SHIFT_LEFT
                                : STEP_SHIFT_RIGHT);
}

static const Array *fold_inputs(Call *call) {
    const Array *total = call_working(call, 0);
    size_t count = call->job->node->inputs.count;
    for (size_t i = 1; i < count; i++)
        total = array_apply(call->gpu, (StepCode)call->row->variant, total, call_working(call, i));
    return call_result(call, node_is(call->job->node, "Mean")
                                 ? array_with(call->gpu, STEP_Div, total, count)
                                 : total);
}

static const Array *power(Call *call) {
    Gpu *gpu = call->gpu;
    const Array *base = call->inputs[0], *exponent = call->inputs[1];
    if (base->type == exponent->type ||
        (!type_is_float(base->type) && !type_is_float(exponent->type)))
        return array_apply(gpu, STEP_Pow, base, exponent);
    const Array *wide = array_cast(gpu, exponent, TYPE_FLOAT64);
    if (!type_is_float(base->type))
        return array_apply(gpu, STEP_INTEGER_POWER, base, wide);
    base = array_cast(gpu, base, TYPE_FLOAT64);
    if (type_is_float(exponent->type))
        return call_result(call, array_apply(gpu, STEP_Pow, base, wide));
    // A large exponent loses its parity in a double, so the sign comes from its lowest bit.
    const Array *odd = array_cast(gpu, array_with(gpu, STEP_BitwiseAnd, exponent, 1), TYPE_BOOL);
    const Array *negative = array_with(
        gpu, STEP_Less,
        array_apply(gpu, STEP_Add, base, array_apply(gpu, STEP_Reciprocal, base, NULL)), 0);
    const Array *size =
        array_settle(gpu, array_apply(gpu, STEP_Pow, array_apply(gpu, STEP_Abs, base, NULL), wide));
    return call_result(call, array_select(gpu, array_apply(gpu, STEP_BitwiseAnd, odd, negative),
                                          array_apply(gpu, STEP_Neg, size, NULL), size));
}

static const Array *clip(Call *call) {
    static const char *const BOUNDS[] = {"min", "max"};
    const Array *x = call_working(call, 0);
    for (size_t i = 0; i < COUNT_OF(BOUNDS); i++) {
        StepCode code = i ? STEP_Min : STEP_Max;
        if (job_has(call->job, BOUNDS[i]))
            x = array_with(call->gpu, code, x, node_float(call->job->node, BOUNDS[i]));
        else if (call->inputs[i + 1])
            x = array_apply(call->gpu, code, x,
                            array_reshape(call->gpu, call_working(call, i + 1), &SCALAR));
    }
    return call_result(call, x);
}

#define PLAIN(op) \
    { #op, one_step, .variant = STEP_##op }
#define TUNED(op, ...)                                       \
    {                                                        \
#op, one_step, .variant = STEP_##op, { __VA_ARGS__ } \
    }

const CudaOperator CUDA_ELEMENTWISE_OPERATORS[] = {
    PLAIN(Add),
    PLAIN(Sub),
    PLAIN(Mul),
    PLAIN(Div),
    PLAIN(PRelu),
    PLAIN(Equal),
    PLAIN(Less),
    PLAIN(Greater),
    PLAIN(LessOrEqual),
    PLAIN(GreaterOrEqual),
    PLAIN(BitwiseAnd),
    PLAIN(BitwiseOr),
    PLAIN(BitwiseXor),
    PLAIN(BitwiseNot),
    PLAIN(Not),
    PLAIN(Neg),
    PLAIN(Abs),
    PLAIN(Sign),
    PLAIN(Relu),
    PLAIN(Reciprocal),
    PLAIN(Floor),
    PLAIN(Ceil),
    PLAIN(Round),
    PLAIN(Sqrt),
    PLAIN(Exp),
    PLAIN(Log),
    PLAIN(Erf),
    PLAIN(Sin),
    PLAIN(Cos),
    PLAIN(Tan),
    PLAIN(Asin),
    PLAIN(Acos),
    PLAIN(Atan),
    PLAIN(Sinh),
    PLAIN(Cosh),
    PLAIN(Tanh),
    PLAIN(Asinh),
    PLAIN(Acosh),
    PLAIN(Atanh),
    PLAIN(Sigmoid),
    PLAIN(Softplus),
    PLAIN(Softsign),
    PLAIN(Mish),
    PLAIN(HardSwish),
    PLAIN(IsNaN),
    PLAIN(Where),
    TUNED(IsInf, "detect_negative", "detect_positive"),
    TUNED(LeakyRelu, "alpha"),
    TUNED(ThresholdedRelu, "alpha"),
    TUNED(Elu, "alpha"),
    TUNED(Selu, "alpha", "gamma"),
    TUNED(Celu, "alpha"),
    TUNED(Swish, "alpha"),
    TUNED(HardSigmoid, "alpha", "beta"),
    TUNED(Shrink, "lambd", "bias"),
    {"And", one_step, .variant = STEP_BitwiseAnd},
    {"Or", one_step, .variant = STEP_BitwiseOr},
    {"Xor", one_step, .variant = STEP_BitwiseXor},
    {"Sum", fold_inputs, .variant = STEP_Add},
    {"Mean", fold_inputs, .variant = STEP_Add},
    {"Min", fold_inputs, .variant = STEP_Min},
    {"Max", fold_inputs, .variant = STEP_Max},
    {"Mod", mod},
    {"Gelu", gelu},
    {"BitShift", bit_shift},
    {"Pow", power},
    {"Clip", clip},
    {0},
};
