// Activation functions, and Clip.
#include "backends/cpu/operators/math/activation.h"

#include "backends/cpu/operators/math/chain.h"
#include "backends/cpu/operators/math/elementwise.h"

#include <math.h>

static double relu(double x) { return x < 0 ? 0 : x; }
static Whole whole_relu(Whole x) { return GREATER(x, 0); }
static double prelu(double x, double slope) { return x < 0 ? slope * x : x; }
static Whole whole_prelu(Whole x, Whole slope) { return x < 0 ? slope * x : x; }
static double leaky_relu(double x, double alpha, double unused) { return prelu(x, alpha); }
static double thresholded_relu(double x, double alpha, double unused) { return x > alpha ? x : 0; }
static double elu(double x, double alpha, double unused) { return x < 0 ? alpha * expm1(x) : x; }
static double selu(double x, double alpha, double gamma) { return gamma * elu(x, alpha, 0); }
static double celu(double x, double alpha, double unused) {
    return relu(x) + cpu_least(0, alpha * expm1(x / alpha));
}
double cpu_sigmoid(double x) { return x < 0 ? exp(x) / (1 + exp(x)) : 1 / (1 + exp(-x)); }
static double swish(double x, double alpha, double unused) { return x * cpu_sigmoid(alpha * x); }
static double hard_sigmoid(double x, double alpha, double beta) {
    return relu(cpu_least(alpha * x + beta, 1));
}
static double hard_swish(double x) { return x * hard_sigmoid(x, 1.0 / 6, 0.5); }
double cpu_softplus(double x) { return relu(x) + log1p(exp(-fabs(x))); }
static double softsign(double x) { return x / (1 + fabs(x)); }
static double mish(double x) { return x * tanh(cpu_softplus(x)); }
static double exact_gelu(double x) { return 0.5 * x * erfc(-x * M_SQRT1_2); }
static double tanh_gelu(double x) {
    return 0.5 * x * (1 + tanh(M_2_SQRTPI * M_SQRT1_2 * (x + 0.044715 * x * x * x)));
}
static double shrink(double x, double lambda, double bias) {
    if (x < -lambda)
        return x + bias;
    return x > lambda ? x - bias : 0;
}

static bool gelu(Job *job) {
    int approximate = 0;
    return job_choice(job, "approximate", "none tanh", &approximate) &&
           cpu_apply_formula(job, &(Formula){approximate ? tanh_gelu : exact_gelu});
}

static double either_gelu(double x, double approximate, double unused) {
    return approximate != 0 ? tanh_gelu(x) : exact_gelu(x);
}

// The second input times the activation of the first.
static bool gate(Job *job, double (*activation)(double, double, double), double setting) {
    const Tensor *a = job_input(job, 0), *b = job_input(job, 1);
    REQUIRE(job, shape_equal(&a->shape, &b->shape), "the shapes differ");
    Tensor *y = job_result(job, a->type, &a->shape);
    for (size_t i = 0; y && i < y->count; i++)
        cpu_set_real(y, i, activation(cpu_real(a, i), setting, 0) * cpu_real(b, i));
    return y != NULL;
}

static bool swish_gate(Job *job) { return gate(job, swish, node_float(job->node, "alpha")); }

static bool gelu_gate(Job *job) {
    int approximate = 0;
    return job_choice(job, "approximate", "none tanh", &approximate) &&
           gate(job, either_gelu, approximate);
}

static bool shrink_elements(Job *job) {
    ElementType type = job_input(job, 0)->type;
    if (type == TYPE_INT64 || type == TYPE_UINT64)
        return JOB_DECLINE(job, "64-bit integers are not supported");
    return cpu_apply_formula(job, &(Formula){.tuned = shrink, {"lambd", "bias"}});
}

static void add_link(const Job *job, Chain *chain, VectorOp op, const float *operand,
                     size_t count) {
    chain->links[chain->count++] = (Link){.op = op,
                                          .map = job->context->vector->map[op],
                                          .operand = operand,
                                          .repeats = count > 1 ? 1 : SIZE_MAX,
                                          .count = count};
}

// HardSigmoid and HardSwish. Mobile networks are full of them, so float32 goes by vectors.
static bool hard_gate(Job *job) {
    const Tensor *x = job_input(job, 0);
    if (x->type != TYPE_FLOAT32)
        return cpu_elementwise(job);
    Tensor *y = job_result(job, x->type, &x->shape);
    if (!y)
        return false;
    bool gates = node_is(job->node, "HardSwish");
    const float steps[] = {gates ? 1.F / 6 : node_float(job->node, "alpha"),
                           gates ? 0.5F : node_float(job->node, "beta"), 1, 0};
    static const VectorOp OPS[] = {VECTOR_Mul, VECTOR_Add, VECTOR_Min, VECTOR_Max};
    Chain chain = {0};
    for (size_t i = 0; i < COUNT_OF(OPS); i++)
        add_link(job, &chain, OPS[i], &steps[i], 1);
    if (gates)
        add_link(job, &chain, VECTOR_Mul, x->data, x->count);
    cpu_chain_run(job, &chain, x, y);
    return true;
}

static bool clip(Job *job) {
    const Tensor *x = job_input(job, 0), *lows = job_input(job, 1), *highs = job_input(job, 2);
    double low = job_has(job, "min") ? node_float(job->node, "min") : -INFINITY;
    double high = job_has(job, "max") ? node_float(job->node, "max") : INFINITY;
    Tensor *y = job_result(job, x->type, &x->shape);
    if (!y || !job_real(job, 1, &low) || !job_real(job, 2, &high))
        return false;
    if (x->type == TYPE_FLOAT32) {
        const float bounds[] = {(float)low, (float)high};
        Chain chain = {0};
        add_link(job, &chain, VECTOR_Max, &bounds[0], 1);
        add_link(job, &chain, VECTOR_Min, &bounds[1], 1);
        cpu_chain_run(job, &chain, x, y);
        return true;
    }
    for (size_t i = 0; i < y->count; i++) {
        if (type_is_float(x->type)) {
            cpu_set_real(y, i, cpu_least(cpu_greatest(cpu_real(x, i), low), high));
            continue;
        }
        Whole value = cpu_whole(x, i);
        value = lows ? GREATER(value, cpu_whole(lows, 0)) : value;
        cpu_set_whole(y, i, highs ? LESSER(value, cpu_whole(highs, 0)) : value);
    }
    return true;
}

const CpuOperator CPU_ACTIVATION_OPERATORS[] = {
    ELEMENTWISE("Relu", relu, .whole_unary = whole_relu),
    ELEMENTWISE("PRelu", .binary = prelu, .whole_binary = whole_prelu),
    ELEMENTWISE("LeakyRelu", .tuned = leaky_relu, {"alpha"}),
    ELEMENTWISE("ThresholdedRelu", .tuned = thresholded_relu, {"alpha"}),
    ELEMENTWISE("Elu", .tuned = elu, {"alpha"}),
    ELEMENTWISE("Selu", .tuned = selu, {"alpha", "gamma"}),
    ELEMENTWISE("Celu", .tuned = celu, {"alpha"}),
    ELEMENTWISE("Sigmoid", cpu_sigmoid),
    ELEMENTWISE("Swish", .tuned = swish, {"alpha"}),
    {"HardSigmoid", hard_gate, &(const Formula){.tuned = hard_sigmoid, {"alpha", "beta"}}},
    {"HardSwish", hard_gate, &(const Formula){hard_swish}},
    ELEMENTWISE("Softplus", cpu_softplus),
    ELEMENTWISE("Softsign", softsign),
    ELEMENTWISE("Mish", mish),
    {"Gelu", gelu},
    {"SwiGLU", swish_gate},
    {"GeGLU", gelu_gate},
    {"Shrink", shrink_elements},
    {"Clip", clip},
    {0},
};
