#include "backends/cpu/operators/conversion/quantize.h"

#include <math.h>

void cpu_set_quantized(Tensor *y, size_t index, double steps, double zero) {
    const TypeFacts *facts = type_facts(y->type);
    double value = nearbyint(steps) + zero;
    double low = (double)facts->lowest, high = (double)facts->largest;
    cpu_set_whole(y, index, (int64_t)(value > low ? LESSER(value, high) : low));
}

// Which scale and zero point each element has.
typedef struct {
    const Tensor *scale, *zero;
    Lanes lanes;
    size_t block, blocks; // zero unless blocked
} Parameters;

static bool find_parameters(Job *job, Parameters *parameters) {
    const Tensor *x = job_input(job, 0), *scale = job_input(job, 1), *zero = job_input(job, 2);
    *parameters = (Parameters){scale, zero};
    REQUIRE(job, !zero || zero->count == scale->count, "scale and zero point differ in size");
    if (scale->count == 1)
        return true;
    int axis = 0;
    int64_t block = job_int(job, "block_size");
    if (!job_axis(job, job_has(job, "axis") ? job_int(job, "axis") : 1, x->shape.rank, &axis))
        return false;
    Shape expected = SHAPE(x->shape.dims[axis]);
    parameters->lanes = cpu_lanes(&x->shape, axis, axis + 1);
    if (block > 0) {
        expected = x->shape;
        expected.dims[axis] = expected.dims[axis] / block + (expected.dims[axis] % block != 0);
        parameters->block = (size_t)block;
        parameters->blocks = (size_t)expected.dims[axis];
    }
    REQUIRE(job, shape_equal(&scale->shape, &expected), "the scale has the wrong shape");
    return true;
}

static size_t parameter_at(const Parameters *parameters, size_t index) {
    if (parameters->scale->count == 1)
        return 0;
    Lanes lanes = parameters->lanes;
    size_t line = index / lanes.inner, along = line % lanes.length;
    if (!parameters->block)
        return along;
    return (line / lanes.length * parameters->blocks + along / parameters->block) * lanes.inner +
           index % lanes.inner;
}

static double zero_at(const Parameters *parameters, size_t at) {
    return parameters->zero ? cpu_real(parameters->zero, at) : 0;
}

static bool byte_scale(const Parameters *parameters, const Tensor *reals, const Tensor *bytes,
                       ByteScale *scale) {
    if (reals->type != TYPE_FLOAT32 || parameters->scale->type != TYPE_FLOAT32 ||
        parameters->scale->count != 1 || !type_set_has(TYPES(INT8) | TYPES(UINT8), bytes->type))
        return false;
    *scale = (ByteScale){(float)cpu_real(parameters->scale, 0), (int)zero_at(parameters, 0),
                         bytes->type == TYPE_INT8};
    return true;
}

static bool quantize(Job *job) {
    const Tensor *x = job_input(job, 0), *scale = job_input(job, 1), *zero = job_input(job, 2);
    Parameters parameters;
    ElementType type, precision;
    if (!find_parameters(job, &parameters) ||
        !job_type(job, "output_dtype", zero ? zero->type : TYPE_UINT8, &type) ||
        !job_type(job, "precision", scale->type, &precision))
        return false;
    const Schema *schema = job->node->schema;
    REQUIRE(job,
            type_set_has(schema->constraints[schema_output(schema, 0)->constraint].tensors, type) &&
                (!zero || zero->type == type),
            "it cannot give %s", type_name(type));
    if (!type_set_has(FLOAT_TYPES, precision))
        precision = TYPE_FLOAT64;
    Tensor *y = job_result(job, type, &x->shape);
    if (!y)
        return false;
    ByteScale bytes;
    if (precision == TYPE_FLOAT32 && byte_scale(&parameters, x, y, &bytes)) {
        job->context->vector->quantize(x->data, y->data, y->count, bytes);
        return true;
    }
    bool saturate = job_int(job, "saturate");
    for (size_t i = 0; i < y->count; i++) {
        size_t at = parameter_at(&parameters, i);
        double steps = cpu_round_to(precision, cpu_round_to(precision, cpu_real(x, i)) /
                                                   cpu_round_to(precision, cpu_real(scale, at)));
        if (!type_is_float(type))
            cpu_set_quantized(y, i, steps, zero_at(&parameters, at));
        else
            ((uint8_t *)y->data)[i] = (uint8_t)cpu_encode_narrow(
                type, zero ? steps + cpu_real(zero, at) : steps, saturate);
    }
    return true;
}

static bool dequantize(Job *job) {
    const Tensor *x = job_input(job, 0), *scale = job_input(job, 1);
    Parameters parameters;
    ElementType type;
    if (!find_parameters(job, &parameters) || !job_type(job, "output_dtype", scale->type, &type))
        return false;
    REQUIRE(job, type_set_has(FLOAT_TYPES, type), "it cannot give %s", type_name(type));
    Tensor *y = job_result(job, type, &x->shape);
    if (!y)
        return false;
    ByteScale bytes;
    if (byte_scale(&parameters, y, x, &bytes)) {
        job->context->vector->dequantize(x->data, y->data, y->count, bytes);
        return true;
    }
    for (size_t i = 0; i < y->count; i++) {
        size_t at = parameter_at(&parameters, i);
        cpu_set_real(y, i, (cpu_real(x, i) - zero_at(&parameters, at)) * cpu_real(scale, at));
    }
    return true;
}

static bool quantize_dynamically(Job *job) {
    const Tensor *x = job_input(job, 0);
    Tensor *y = job_output(job, 0, TYPE_UINT8, &x->shape);
    Tensor *scale = job_output(job, 1, TYPE_FLOAT32, &SCALAR);
    Tensor *zero = job_output(job, 2, TYPE_UINT8, &SCALAR);
    if (!y || !scale || !zero)
        return false;
    float low = 0, high = 0;
    for (size_t i = 0; i < x->count; i++) {
        low = fminf(low, ((const float *)x->data)[i]);
        high = fmaxf(high, ((const float *)x->data)[i]);
    }
    float step = high > low ? (high - low) / UINT8_MAX : 1;
    cpu_set_real(scale, 0, step);
    cpu_set_quantized(zero, 0, -low / step, 0);
    if (x->count)
        job->context->vector->quantize(x->data, y->data, x->count,
                                       (ByteScale){step, (int)cpu_whole(zero, 0)});
    return true;
}

const CpuOperator CPU_QUANTIZE_OPERATORS[] = {
    {"QuantizeLinear", quantize},
    {"DequantizeLinear", dequantize},
    {"DynamicQuantizeLinear", quantize_dynamically},
    {0},
};
