// LogCumSumExp.
#include "backends/cpu/job.h"

#include <math.h>

static double log_of_sum(double a, double b) {
    if (a == b)
        return a + M_LN2;
    return a > b ? a + log1p(exp(b - a)) : b + log1p(exp(a - b));
}

static bool running_log_sum(Job *job) {
    const Tensor *x = job_input(job, 0);
    int axis = 0;
    Tensor *y = job_axis(job, job_int(job, "axis"), x->shape.rank, &axis)
                    ? job_result(job, x->type, &x->shape)
                    : NULL;
    if (!y)
        return false;
    Lanes lanes = cpu_lanes(&x->shape, axis, axis + 1);
    for (size_t lane = 0; lane < lanes.outer * lanes.inner; lane++) {
        double total = -INFINITY;
        for (size_t i = 0; i < lanes.length; i++) {
            size_t at = cpu_lane_at(lanes, lane, i);
            total = log_of_sum(total, cpu_real(x, at));
            cpu_set_real(y, at, total);
        }
    }
    return true;
}

const CpuOperator CPU_LOGARITHMIC_OPERATORS[] = {
    {"LogCumSumExp", running_log_sum},
    {0},
};
