// The Reduce operators, and running sums and products.
#include "backends/cpu/operators/math/elementwise.h"

#include <math.h>

typedef struct {
    double start;
    double (*step)(double total, double x);
    Whole (*whole_step)(Whole total, Whole x); // if NULL, integers go through doubles
    double (*finish)(double total);
    bool averages;
} Reducer;

static double add(double total, double x) { return total + x; }
static double multiply(double total, double x) { return total * x; }
static double add_magnitude(double total, double x) { return total + fabs(x); }
static double add_square(double total, double x) { return total + x * x; }
static double add_exponentials(double total, double x) {
    double peak = cpu_greatest(total, x);
    return isfinite(peak) ? peak + log1p(exp(-fabs(total - x))) : peak;
}

// Sums are exact in 128 bits, which ReduceMean needs. Products wrap.
static Whole whole_add(Whole total, Whole x) { return total + x; }
static Whole whole_multiply(Whole total, Whole x) { return (uint64_t)total * (uint64_t)x; }
static Whole whole_add_magnitude(Whole total, Whole x) { return total + (x < 0 ? -x : x); }
static Whole whole_add_square(Whole total, Whole x) { return total + whole_multiply(x, x); }
static Whole whole_least(Whole total, Whole x) { return LESSER(total, x); }
static Whole whole_greatest(Whole total, Whole x) { return GREATER(total, x); }

// `kept` is the input's shape with 1 for each reduced axis.
static bool reduced_shapes(Job *job, Shape *kept, Shape *result) {
    Integers given;
    *kept = job_input(job, 0)->shape;
    if (!job_integers(job, "axes", 1, &given))
        return false;
    bool all = !given.count && !job_int(job, "noop_with_empty_axes");
    uint32_t reduced = all ? UINT32_MAX : 0;
    FOR_EACH (each, given) {
        int axis = 0;
        if (!job_axis(job, *each, kept->rank, &axis))
            return false;
        reduced |= 1U << axis;
    }
    bool keeps = job_int(job, "keepdims");
    *result = SCALAR;
    for (int axis = 0; axis < kept->rank; axis++) {
        if (reduced >> axis & 1)
            kept->dims[axis] = 1;
        if (keeps || !(reduced >> axis & 1))
            result->dims[result->rank++] = kept->dims[axis];
    }
    return true;
}

static bool reduce_wholes(Job *job, const Reducer *reducer, Strides strides, Tensor *y) {
    const Tensor *x = job_input(job, 0);
    const TypeFacts *facts = type_facts(x->type);
    Whole *totals = job_scratch(job, y->count, sizeof *totals);
    if (!totals)
        return false;
    REQUIRE(job, x->count || !reducer->averages, "the mean of no integers");
    for (size_t i = 0; i < y->count; i++)
        totals[i] = (Whole)fminl(fmaxl(reducer->start, facts->lowest), facts->largest);
    WALK(walk, &x->shape, strides) {
        for (size_t i = 0; i < walk.length; i++) {
            Whole *total = &totals[cpu_walk_at(&walk, 0, i)];
            *total = reducer->whole_step(*total, cpu_whole(x, walk.start + i));
        }
    }
    for (size_t i = 0; i < y->count; i++)
        cpu_set_whole(y, i, reducer->averages ? totals[i] / (x->count / y->count) : totals[i]);
    return true;
}

static bool reduce_reals(Job *job, const Reducer *reducer, Strides strides, Tensor *y) {
    const Tensor *x = job_input(job, 0);
    double *totals = job_scratch(job, y->count, sizeof *totals);
    if (!totals)
        return false;
    for (size_t i = 0; i < y->count; i++)
        totals[i] = reducer->start;
    WALK(walk, &x->shape, strides) {
        if (reducer->step == add && x->type == TYPE_FLOAT32 && !walk.step[0]) {
            totals[walk.at[0]] +=
                job->context->vector->sum((const float *)x->data + walk.start, walk.length);
            continue;
        }
        for (size_t i = 0; i < walk.length; i++) {
            double *total = &totals[cpu_walk_at(&walk, 0, i)];
            *total = reducer->step(*total, cpu_real(x, walk.start + i));
        }
    }
    double terms = reducer->averages ? (double)x->count / (double)y->count : 1;
    for (size_t i = 0; i < y->count; i++)
        cpu_set_real(y, i, reducer->finish ? reducer->finish(totals[i]) : totals[i] / terms);
    return true;
}

static bool reduce(Job *job) {
    const Reducer *reducer = job->row->detail;
    ElementType type = job_input(job, 0)->type;
    Shape kept, shape;
    Tensor *y = reduced_shapes(job, &kept, &shape) ? job_result(job, type, &shape) : NULL;
    if (!y)
        return false;
    Strides strides = cpu_broadcast_strides(&kept, kept.rank);
    return reducer->whole_step && !type_is_float(type) ? reduce_wholes(job, reducer, strides, y)
                                                       : reduce_reals(job, reducer, strides, y);
}

static bool accumulate(Job *job) {
    const Reducer *reducer = job->row->detail;
    const Tensor *x = job_input(job, 0);
    int64_t given = 0;
    int axis = 0;
    Tensor *y = job_result(job, x->type, &x->shape);
    if (!y || !job_integer(job, 1, &given) || !job_axis(job, given, x->shape.rank, &axis))
        return false;
    bool exclusive = job_int(job, "exclusive"), reverse = job_int(job, "reverse");
    Lanes lanes = cpu_lanes(&x->shape, axis, axis + 1);
    for (size_t lane = 0; lane < lanes.outer * lanes.inner; lane++) {
        double total = reducer->start;
        Whole whole_total = (Whole)reducer->start;
        for (size_t i = 0; i < lanes.length; i++) {
            size_t at = cpu_lane_at(lanes, lane, reverse ? lanes.length - 1 - i : i);
            if (type_is_float(x->type)) {
                double next = reducer->step(total, cpu_real(x, at));
                cpu_set_real(y, at, exclusive ? total : next);
                total = next;
            } else {
                Whole next = reducer->whole_step(whole_total, cpu_whole(x, at));
                cpu_set_whole(y, at, exclusive ? whole_total : next);
                whole_total = next;
            }
        }
    }
    return true;
}

#define REDUCER(...) (&(const Reducer){__VA_ARGS__})

const CpuOperator CPU_REDUCTION_OPERATORS[] = {
    {"ReduceSum", reduce, REDUCER(0, add, whole_add)},
    {"ReduceMean", reduce, REDUCER(0, add, whole_add, .averages = true)},
    {"ReduceProd", reduce, REDUCER(1, multiply, whole_multiply)},
    {"ReduceMin", reduce, REDUCER(INFINITY, cpu_least, whole_least)},
    {"ReduceMax", reduce, REDUCER(-INFINITY, cpu_greatest, whole_greatest)},
    {"ReduceL1", reduce, REDUCER(0, add_magnitude, whole_add_magnitude)},
    {"ReduceSumSquare", reduce, REDUCER(0, add_square, whole_add_square)},
    {"ReduceL2", reduce, REDUCER(0, add_square, .finish = sqrt)},
    {"ReduceLogSum", reduce, REDUCER(0, add, .finish = log)},
    {"ReduceLogSumExp", reduce, REDUCER(-INFINITY, add_exponentials)},
    {"CumSum", accumulate, REDUCER(0, add, whole_add)},
    {"CumProd", accumulate, REDUCER(1, multiply, whole_multiply)},
    {0},
};
