#include "backends/cpu/operators/math/elementwise.h"

#include <math.h>

double cpu_least(double a, double b) { return b < a || isnan(b) ? b : a; }
double cpu_greatest(double a, double b) { return b > a || isnan(b) ? b : a; }

bool cpu_common_shape(Job *job, Shape *shape) {
    *shape = SCALAR;
    for (size_t i = 0; i < job->node->inputs.count; i++)
        REQUIRE(job, cpu_broadcast(shape, &job_input(job, i)->shape),
                "the shapes do not broadcast");
    return true;
}

VectorOp cpu_vector_op_of(const Node *node) {
    if (node->domain ||
        (node_is(node, "Gelu") && !string_equal(node_string(node, "approximate"), "none")))
        return VECTOR_NONE;
    VectorOp op = node_is(node, "Sum") ? VECTOR_Add : cpu_vector_op_named(node->op);
    return node->inputs.count == (cpu_vector_op_is_binary(op) ? 2 : 1) ? op : VECTOR_NONE;
}

typedef struct {
    void (*map)(Operand a, Operand b, float *y, size_t count);
    const Tensor *a, *b;
    Tensor *y;
} VectorLoop;

static void map_share(const void *context, size_t from, size_t to) {
    const VectorLoop *loop = context;
    const Shape *shape = &loop->y->shape;
    Strides strides[] = {cpu_broadcast_strides(&loop->a->shape, shape->rank),
                         cpu_broadcast_strides(&loop->b->shape, shape->rank)};
    const float *a = loop->a->data, *b = loop->b->data;
    Walk walk;
    for (cpu_walk_begin(&walk, shape, strides, 2, from, to); walk.length; cpu_walk_next(&walk))
        loop->map((Operand){a + walk.at[0], !walk.step[0]},
                  (Operand){b + walk.at[1], !walk.step[1]}, (float *)loop->y->data + walk.start,
                  walk.length);
}

static void map_unary(const Job *job, const Formula *formula, Tensor *y) {
    const Tensor *x = job_input(job, 0);
    bool whole = formula->whole_unary && !type_is_float(x->type);
    double settings[2] = {0};
    for (size_t i = 0; i < COUNT_OF(settings) && formula->attributes[i]; i++)
        settings[i] = node_float(job->node, formula->attributes[i]);
    for (size_t i = 0; i < y->count; i++)
        if (whole)
            cpu_set_whole(y, i, formula->whole_unary(cpu_whole(x, i)));
        else if (formula->tuned)
            cpu_set_real(y, i, formula->tuned(cpu_real(x, i), settings[0], settings[1]));
        else
            cpu_set_real(y, i, formula->unary(cpu_real(x, i)));
}

static bool map_binary(Job *job, const Formula *formula, const Tensor *a, const Tensor *b,
                       Tensor *y) {
    bool real = type_is_float(a->type);
    int rank = y->shape.rank;
    WALK(walk, &y->shape, cpu_broadcast_strides(&a->shape, rank),
         cpu_broadcast_strides(&b->shape, rank)) {
        for (size_t i = 0; i < walk.length; i++) {
            size_t left = cpu_walk_at(&walk, 0, i), right = cpu_walk_at(&walk, 1, i);
            if (real) {
                cpu_set_real(y, walk.start + i,
                             formula->binary(cpu_real(a, left), cpu_real(b, right)));
                continue;
            }
            Whole second = cpu_whole(b, right);
            REQUIRE(job, second || !formula->divides, "integer division by zero");
            cpu_set_whole(y, walk.start + i, formula->whole_binary(cpu_whole(a, left), second));
        }
    }
    return true;
}

static bool fold_inputs(Job *job, const Formula *formula, Tensor *y) {
    size_t count = job->node->inputs.count;
    Tensor *total = job_temporary(job, type_is_float(y->type) ? TYPE_FLOAT64 : y->type, &y->shape);
    const Tensor *first = total ? job_converted(job, job_input(job, 0), total->type) : NULL;
    if (!first || !job_spend(job, (double)count * (double)y->count))
        return false;
    cpu_copy_strided(total, &y->shape, first, 0,
                     cpu_broadcast_strides(&first->shape, y->shape.rank));
    for (size_t i = 1; i < count; i++)
        if (!map_binary(job, formula, total, job_input(job, i), total))
            return false;
    for (size_t i = 0; i < y->count && formula->averages; i++)
        cpu_set_real(total, i, cpu_real(total, i) / (double)count);
    cpu_convert(total, y);
    return true;
}

bool cpu_apply_formula(Job *job, const Formula *formula) {
    size_t count = job->node->inputs.count;
    const Tensor *first = job_input(job, 0), *last = job_input(job, count - 1);
    Shape shape;
    if (first->type == TYPE_STRING)
        return JOB_DECLINE(job, "strings are not supported");
    if (!cpu_common_shape(job, &shape))
        return false;
    Tensor *y = job_result(job, formula->gives_bool ? TYPE_BOOL : first->type, &shape);
    if (!y)
        return false;
    VectorOp op = y->type == TYPE_FLOAT32 ? cpu_vector_op_of(job->node) : VECTOR_NONE;
    float alpha = 0;
    Tensor slope = {TYPE_FLOAT32, .count = 1, .data = &alpha};
    if (y->type == TYPE_FLOAT32 && node_is(job->node, "LeakyRelu")) {
        alpha = node_float(job->node, "alpha");
        op = VECTOR_PRelu;
        last = &slope;
    }
    if (op != VECTOR_NONE)
        cpu_parallel(job->context->threads, y->count, 1, map_share,
                     &(VectorLoop){job->context->vector->map[op], first, last, y});
    else if (!formula->binary && !formula->whole_binary)
        map_unary(job, formula, y);
    else if (count == 2 && !formula->averages)
        return map_binary(job, formula, first, last, y);
    else
        return fold_inputs(job, formula, y);
    return true;
}

bool cpu_elementwise(Job *job) { return cpu_apply_formula(job, job->row->detail); }
