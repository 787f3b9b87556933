// Powers, logarithms, and the other functions that the C library has.
#include "backends/cpu/operators/math/chain.h"
#include "backends/cpu/operators/math/elementwise.h"

#include <math.h>

static Whole whole_power(Whole base, Whole exponent) {
    if (exponent < 0 && base != 1 && base != -1)
        return 0;
    uint64_t result = 1, square = (uint64_t)base;
    for (Whole left = exponent < 0 ? -exponent : exponent; left; left /= 2, square *= square)
        if (left % 2)
            result *= square;
    return result;
}

static void set_power(Tensor *y, size_t at, const Tensor *bases, size_t base_at,
                      const Tensor *exponents, size_t exponent_at) {
    double base = cpu_real(bases, base_at), exponent = cpu_real(exponents, exponent_at);
    if (type_is_float(exponents->type)) {
        if (!type_is_float(y->type) && exponent == floor(exponent) && fabs(exponent) < 64)
            cpu_set_whole(y, at, whole_power(cpu_whole(bases, base_at), (int)exponent));
        else
            cpu_set_real(y, at, exponent == 2 ? base * base : pow(base, exponent));
        return;
    }
    Whole count = cpu_whole(exponents, exponent_at);
    // The sign is taken apart, since a large exponent loses its parity in a double.
    if (type_is_float(y->type))
        cpu_set_real(y, at, copysign(pow(fabs(base), exponent), count % 2 ? base : 1));
    else
        cpu_set_whole(y, at, whole_power(cpu_whole(bases, base_at), count));
}

static bool power(Job *job) {
    const Tensor *bases = job_input(job, 0), *exponents = job_input(job, 1);
    Shape shape;
    Tensor *y = cpu_common_shape(job, &shape) ? job_result(job, bases->type, &shape) : NULL;
    if (!y)
        return false;
    double only = exponents->count == 1 ? cpu_real(exponents, 0) : 0;
    if (y->type == TYPE_FLOAT32 && (only == 2 || only == 3)) {
        Link times = {.map = job->context->vector->map[VECTOR_Mul],
                      .operand = bases->data,
                      .repeats = 1,
                      .count = y->count};
        cpu_chain_run(job, &(Chain){(size_t)only - 1, {times, times}}, bases, y);
        return true;
    }
    WALK(walk, &shape, cpu_broadcast_strides(&bases->shape, shape.rank),
         cpu_broadcast_strides(&exponents->shape, shape.rank))
    for (size_t i = 0; i < walk.length; i++)
        set_power(y, walk.start + i, bases, cpu_walk_at(&walk, 0, i), exponents,
                  cpu_walk_at(&walk, 1, i));
    return true;
}

const CpuOperator CPU_POWER_OPERATORS[] = {
    {"Pow", power},
    ELEMENTWISE("Sqrt", sqrt),
    ELEMENTWISE("Exp", exp),
    ELEMENTWISE("Log", log),
    ELEMENTWISE("Expm1", expm1),
    ELEMENTWISE("Log1p", log1p),
    ELEMENTWISE("Erf", erf),
    ELEMENTWISE("Sin", sin),
    ELEMENTWISE("Cos", cos),
    ELEMENTWISE("Tan", tan),
    ELEMENTWISE("Asin", asin),
    ELEMENTWISE("Acos", acos),
    ELEMENTWISE("Atan", atan),
    ELEMENTWISE("Sinh", sinh),
    ELEMENTWISE("Cosh", cosh),
    ELEMENTWISE("Tanh", tanh),
    ELEMENTWISE("Asinh", asinh),
    ELEMENTWISE("Acosh", acosh),
    ELEMENTWISE("Atanh", atanh),
    {0},
};
