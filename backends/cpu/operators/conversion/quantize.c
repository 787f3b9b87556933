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

typedef struct {
    const VectorKernels *vector;
    float *reals;
    uint8_t *bytes;
    ByteScale scale;
    float (*ranges)[16]; // the low and the high of each thread, a cache line apart
} ByteLoop;

static void quantize_share(const void *context, size_t from, size_t to) {
    const ByteLoop *loop = context;
    loop->vector->quantize(loop->reals + from, loop->bytes + from, to - from, loop->scale);
}

static void dequantize_share(const void *context, size_t from, size_t to) {
    const ByteLoop *loop = context;
    loop->vector->dequantize(loop->bytes + from, loop->reals + from, to - from, loop->scale);
}

static void range_share(const void *context, size_t from, size_t to) {
    const ByteLoop *loop = context;
    float *range = loop->ranges[cpu_thread_place()];
    loop->vector->find_range(loop->reals + from, to - from, &range[0], &range[1]);
}

static bool convert_bytes(const Job *job, Share *share, const Tensor *reals, const Tensor *bytes,
                          ByteScale scale) {
    ByteLoop loop = {
        .vector = job->context->vector, .reals = reals->data, .bytes = bytes->data, .scale = scale};
    cpu_parallel(job->context->threads, reals->count, 0.7, share, &loop);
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
    if (precision == TYPE_FLOAT32 && byte_scale(&parameters, x, y, &bytes))
        return convert_bytes(job, quantize_share, x, y, bytes);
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
    if (byte_scale(&parameters, y, x, &bytes))
        return convert_bytes(job, dequantize_share, y, x, bytes);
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
    size_t threads = cpu_threads_count(job->context->threads);
    ByteLoop loop = {.vector = job->context->vector, .reals = x->data};
    if (!(loop.ranges = job_scratch(job, threads, sizeof *loop.ranges)))
        return false;
    cpu_parallel(job->context->threads, x->count, 0.5, range_share, &loop);
    float low = 0, high = 0;
    for (size_t i = 0; i < threads; i++) {
        low = LESSER(low, loop.ranges[i][0]);
        high = GREATER(high, loop.ranges[i][1]);
    }
    float step = high > low ? (high - low) / UINT8_MAX : 1;
    cpu_set_real(scale, 0, step);
    cpu_set_quantized(zero, 0, -low / step, 0);
    return convert_bytes(job, quantize_share, x, y, (ByteScale){step, (int)cpu_whole(zero, 0)});
}

typedef struct {
    const VectorKernels *vector;
    VectorOp op;
    uint8_t *bytes[3];
    ByteScale scales[3];
} PairLoop;

static void combine_share(const void *context, size_t from, size_t to) {
    enum { SPAN = 1024 };
    const PairLoop *loop = context;
    float reals[2][SPAN];
    for (; from < to; from += SPAN) {
        size_t count = LESSER(SPAN, to - from);
        for (size_t i = 0; i < 2; i++)
            loop->vector->dequantize(loop->bytes[i] + from, reals[i], count, loop->scales[i]);
        loop->vector->map[loop->op]((Operand){reals[0]}, (Operand){reals[1]}, reals[0], count);
        loop->vector->quantize(reals[0], loop->bytes[2] + from, count, loop->scales[2]);
    }
}

// The operator `op` between two DequantizeLinear and a QuantizeLinear. The inputs are two byte
// tensors of one shape, and then the scale and the zero point of each and of the result.
static bool combine_bytes(Job *job) {
    Tensor *y = job_result(job, job_input(job, 7)->type, &job_input(job, 0)->shape);
    if (!y)
        return false;
    PairLoop loop = {job->context->vector, cpu_vector_op_named(node_string(job->node, "op"))};
    for (size_t i = 0; i < 3; i++) {
        const Tensor *zero = job_input(job, 3 + 2 * i);
        loop.bytes[i] = i < 2 ? job_input(job, i)->data : y->data;
        loop.scales[i] = (ByteScale){(float)cpu_real(job_input(job, 2 + 2 * i), 0),
                                     (int)cpu_whole(zero, 0), zero->type == TYPE_INT8};
    }
    cpu_parallel(job->context->threads, y->count, 1, combine_share, &loop);
    return true;
}

const CpuOperator CPU_QUANTIZE_OPERATORS[] = {
    {"QuantizeLinear", quantize},
    {"DequantizeLinear", dequantize},
    {"DynamicQuantizeLinear", quantize_dynamically},
    {"QuantizedPair", combine_bytes},
    {0},
};
