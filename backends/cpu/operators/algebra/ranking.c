// ArgMax, ArgMin and TopK.
#include "backends/cpu/job.h"

#include <stdlib.h>

static bool find_extreme(Job *job) {
    const Tensor *x = job_input(job, 0);
    int axis = 0, direction = node_is(job->node, "ArgMax") ? 1 : -1;
    if (!job_axis(job, job_int(job, "axis"), x->shape.rank, &axis))
        return false;
    Shape shape = SCALAR;
    for (int i = 0; i < x->shape.rank; i++)
        if (i != axis || job_int(job, "keepdims"))
            shape.dims[shape.rank++] = i == axis ? 1 : x->shape.dims[i];
    Tensor *y = job_result(job, TYPE_INT64, &shape);
    if (!y)
        return false;
    Lanes lanes = cpu_lanes(&x->shape, axis, axis + 1);
    REQUIRE(job, lanes.length, "the axis is empty");
    int needed = job_int(job, "select_last_index") ? 0 : 1;
    for (size_t lane = 0; lane < y->count; lane++) {
        size_t first = cpu_lane_at(lanes, lane, 0), best = 0;
        for (size_t i = 1; i < lanes.length; i++)
            if (direction * cpu_compare(x, first + i * lanes.inner, first + best * lanes.inner) >=
                needed)
                best = i;
        cpu_set_whole(y, lane, best);
    }
    return true;
}

typedef struct {
    const Tensor *x;
    int direction;
} Order;

static int compare_places(const void *first, const void *second, void *context) {
    const Order *order = context;
    size_t a = *(const size_t *)first, b = *(const size_t *)second;
    int by_value = order->direction * cpu_compare(order->x, a, b);
    return by_value ? by_value : (a > b) - (a < b);
}

static bool top_k(Job *job) {
    const Tensor *x = job_input(job, 0);
    int64_t k = job_int(job, "k");
    int axis = 0;
    if (!job_integer(job, 1, &k) || !job_axis(job, job_int(job, "axis"), x->shape.rank, &axis))
        return false;
    Shape shape = x->shape;
    REQUIRE(job, k >= 0 && k <= shape.dims[axis], "k is out of range");
    shape.dims[axis] = k;
    Tensor *values = job_output(job, 0, x->type, &shape);
    Tensor *indices = job_output(job, 1, TYPE_INT64, &shape);
    if (!values || !indices || !values->count)
        return false;
    Lanes from = cpu_lanes(&x->shape, axis, axis + 1), to = cpu_lanes(&shape, axis, axis + 1);
    Order order = {x, !job_has(job, "largest") || job_int(job, "largest") ? -1 : 1};
    size_t *places = job_scratch(job, from.length, sizeof *places);
    for (size_t lane = 0; places && lane < from.outer * from.inner; lane++) {
        for (size_t i = 0; i < from.length; i++)
            places[i] = cpu_lane_at(from, lane, i);
        qsort_r(places, from.length, sizeof *places, compare_places, &order);
        for (size_t i = 0; i < to.length && i < from.length; i++) {
            cpu_move(values, cpu_lane_at(to, lane, i), x, places[i], 1);
            cpu_set_whole(indices, cpu_lane_at(to, lane, i), places[i] / from.inner % from.length);
        }
    }
    return places != NULL;
}

const CpuOperator CPU_RANKING_OPERATORS[] = {
    {"ArgMax", find_extreme},
    {"ArgMin", find_extreme},
    {"TopK", top_k},
    {0},
};
