// Comparisons, logic on bool and on bits, and Where.
#include "backends/cpu/operators/math/elementwise.h"

#include <math.h>

static double equal(double a, double b) { return a == b; }
static double less(double a, double b) { return a < b; }
static double greater(double a, double b) { return a > b; }
static double at_most(double a, double b) { return a <= b; }
static double at_least(double a, double b) { return a >= b; }
static double is_nan(double x) { return isnan(x) != 0; }
static double is_infinite(double x) { return isinf(x) != 0; }
static double is_highest(double x) { return x == INFINITY; }
static double is_lowest(double x) { return x == -INFINITY; }
static double never(double x) { return 0; }

static Whole whole_equal(Whole a, Whole b) { return a == b; }
static Whole whole_less(Whole a, Whole b) { return a < b; }
static Whole whole_greater(Whole a, Whole b) { return a > b; }
static Whole whole_at_most(Whole a, Whole b) { return a <= b; }
static Whole whole_at_least(Whole a, Whole b) { return a >= b; }
static Whole both(Whole a, Whole b) { return a & b; }
static Whole either(Whole a, Whole b) { return a | b; }
static Whole just_one(Whole a, Whole b) { return a ^ b; }
static Whole opposite(Whole x) { return !x; }
static Whole complement(Whole x) { return ~x; }
static Whole shift_left(Whole a, Whole b) { return b >= 0 && b < 64 ? (uint64_t)a << b : 0; }
static Whole shift_right(Whole a, Whole b) { return a >> (b >= 0 && b < 64 ? b : 64); }

static bool is_inf(Job *job) {
    static double (*const TESTS[2][2])(double) = {{never, is_highest}, {is_lowest, is_infinite}};
    bool negative = job_int(job, "detect_negative"), positive = job_int(job, "detect_positive");
    return cpu_apply_formula(job, &(Formula){TESTS[negative][positive], .gives_bool = true});
}

static bool bit_shift(Job *job) {
    int right = 0;
    return job_choice(job, "direction", "LEFT RIGHT", &right) &&
           cpu_apply_formula(job, &(Formula){.whole_binary = right ? shift_right : shift_left});
}

static bool where(Job *job) {
    const Tensor *condition = job_input(job, 0), *yes = job_input(job, 1), *no = job_input(job, 2);
    Shape shape;
    Tensor *y = cpu_common_shape(job, &shape) ? job_result(job, yes->type, &shape) : NULL;
    if (!y)
        return false;
    WALK(walk, &shape, cpu_broadcast_strides(&condition->shape, shape.rank),
         cpu_broadcast_strides(&yes->shape, shape.rank),
         cpu_broadcast_strides(&no->shape, shape.rank)) {
        for (size_t i = 0; i < walk.length; i++) {
            bool holds = ((const uint8_t *)condition->data)[cpu_walk_at(&walk, 0, i)];
            cpu_move(y, walk.start + i, holds ? yes : no, cpu_walk_at(&walk, holds ? 1 : 2, i), 1);
        }
    }
    return true;
}

static bool equal_elements(Job *job) {
    const Tensor *a = job_input(job, 0), *b = job_input(job, 1);
    if (a->type != TYPE_STRING)
        return cpu_apply_formula(
            job, &(Formula){.binary = equal, .whole_binary = whole_equal, .gives_bool = true});
    Shape shape;
    Tensor *y = cpu_common_shape(job, &shape) ? job_result(job, TYPE_BOOL, &shape) : NULL;
    if (!y)
        return false;
    WALK(walk, &shape, cpu_broadcast_strides(&a->shape, shape.rank),
         cpu_broadcast_strides(&b->shape, shape.rank)) {
        for (size_t i = 0; i < walk.length; i++)
            cpu_set_whole(y, walk.start + i,
                          bytes_equal(tensor_texts(a)[cpu_walk_at(&walk, 0, i)],
                                      tensor_texts(b)[cpu_walk_at(&walk, 1, i)]));
    }
    return true;
}

#define COMPARISON(op, test) \
    ELEMENTWISE(op, .binary = test, .whole_binary = whole_##test, .gives_bool = true)

const CpuOperator CPU_LOGIC_OPERATORS[] = {
    {"Equal", equal_elements},
    COMPARISON("Less", less),
    COMPARISON("Greater", greater),
    COMPARISON("LessOrEqual", at_most),
    COMPARISON("GreaterOrEqual", at_least),
    ELEMENTWISE("IsNaN", is_nan, .gives_bool = true),
    ELEMENTWISE("And", .whole_binary = both),
    ELEMENTWISE("Or", .whole_binary = either),
    ELEMENTWISE("Xor", .whole_binary = just_one),
    ELEMENTWISE("Not", .whole_unary = opposite),
    ELEMENTWISE("BitwiseAnd", .whole_binary = both),
    ELEMENTWISE("BitwiseOr", .whole_binary = either),
    ELEMENTWISE("BitwiseXor", .whole_binary = just_one),
    ELEMENTWISE("BitwiseNot", .whole_unary = complement),
    {"IsInf", is_inf},
    {"BitShift", bit_shift},
    {"Where", where},
    {0},
};
