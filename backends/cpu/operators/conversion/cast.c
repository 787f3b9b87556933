// Conversions between element types.
#include "backends/cpu/job.h"

#include <math.h>

typedef enum { ROUND_UP, ROUND_DOWN, ROUND_NEAREST } RoundMode;

static uint8_t encode_power_of_two(double value, RoundMode mode, bool saturate) {
    const TypeFacts *facts = type_facts(TYPE_FLOAT8E8M0);
    value = fabs(value);
    bool in_range = value >= (double)facts->lowest && value <= (double)facts->largest;
    if (isnan(value) || (!in_range && !saturate))
        return UINT8_MAX;
    if (!in_range)
        return value < 1 ? 0 : UINT8_MAX - 1;
    int exponent = ilogb(value);
    double fraction = ldexp(value, -exponent);
    bool up = mode == ROUND_UP ? fraction > 1 : mode == ROUND_NEAREST && fraction >= 1.5;
    return (uint8_t)(exponent + up - facts->least_exponent);
}

static bool cast_to_float8(Job *job, const Tensor *x, Tensor *y) {
    bool saturate = job_int(job, "saturate");
    bool infinity_saturates = type_facts(y->type)->has_negative_zero || job_version(job) >= 24;
    int mode = 0;
    if (y->type == TYPE_FLOAT8E8M0 && !job_choice(job, "round_mode", "up down nearest", &mode))
        return false;
    uint8_t *bits = y->data;
    for (size_t i = 0; i < y->count; i++) {
        double value = cpu_real(x, i);
        if (y->type == TYPE_FLOAT8E8M0)
            bits[i] = encode_power_of_two(value, (RoundMode)mode, saturate);
        else
            bits[i] = (uint8_t)cpu_encode_narrow(y->type, value,
                                                 saturate && (infinity_saturates || !isinf(value)));
    }
    return true;
}

static bool cast_to(Job *job, ElementType type) {
    const Tensor *x = job_input(job, 0);
    bool float8 = type_is_float(type) && type_facts(type)->bits == 8;
    if (x->type == type && !float8)
        return job_view(job, 0, &x->shape);
    if (x->type == TYPE_STRING || type == TYPE_STRING)
        return JOB_DECLINE(job, "strings are not supported");
    Tensor *y = job_result(job, type, &x->shape);
    if (y && float8)
        return cast_to_float8(job, x, y);
    if (y)
        cpu_convert(x, y);
    return y != NULL;
}

static bool cast(Job *job) {
    ElementType type;
    return job_type(job, "to", TYPE_UNDEFINED, &type) && cast_to(job, type);
}

static bool cast_like(Job *job) { return cast_to(job, job_input(job, 1)->type); }

static bool bit_cast(Job *job) {
    const Tensor *x = job_input(job, 0);
    ElementType type;
    if (!job_type(job, "to", TYPE_UNDEFINED, &type))
        return false;
    REQUIRE(job, type_facts(type)->bits == type_facts(x->type)->bits, "the widths differ");
    if (!job_view(job, 0, &x->shape))
        return false;
    job->outputs[0].tensor.type = type;
    return true;
}

const CpuOperator CPU_CAST_OPERATORS[] = {
    {"Cast", cast},
    {"CastLike", cast_like},
    {"BitCast", bit_cast},
    {0},
};
