// Operators that give the same elements another shape or order.
#include "backends/cpu/operators/tensor/layout.h"

#include "backends/cpu/operators/random/random.h"
#include "backends/cpu/permutation.h"

static bool identity(Job *job) {
    job->outputs[0] = cpu_slot_share(job->inputs[0]);
    return true;
}

static bool dropout(Job *job) {
    const Tensor *x = job_input(job, 0);
    double ratio = 0.5, training = 0;
    if (!job_real(job, 2, &training) || (training != 0 && !job_real(job, 1, &ratio)))
        return false;
    if (training != 0 && ratio != 0)
        return cpu_drop_at_random(job, ratio);
    if (!identity(job) || !*node_output(job->node, 1))
        return true;
    Tensor *mask = job_output(job, 1, job_version(job) < 10 ? x->type : TYPE_BOOL, &x->shape);
    for (size_t i = 0; mask && i < mask->count; i++)
        cpu_set_whole(mask, i, 1);
    return mask != NULL;
}

static bool reshape(Job *job) {
    const Tensor *x = job_input(job, 0);
    Integers dims;
    Shape shape;
    if (!job_integers(job, NULL, 1, &dims) || !job_shape(job, dims, &shape))
        return false;
    int inferred = -1;
    for (int axis = 0; axis < shape.rank; axis++) {
        if (shape.dims[axis] == 0 && !job_int(job, "allowzero")) {
            REQUIRE(job, axis < x->shape.rank, "there is no extent %d to copy", axis);
            shape.dims[axis] = x->shape.dims[axis];
        } else if (shape.dims[axis] == -1 && inferred < 0) {
            inferred = axis;
            shape.dims[axis] = 1;
        }
    }
    size_t rest = 0;
    if (inferred >= 0) {
        REQUIRE(job, shape_checked_count(&shape, &rest) && rest, "-1 stands for no one extent");
        shape.dims[inferred] = (int64_t)(x->count / rest);
    }
    return job_view(job, 0, &shape);
}

static bool flatten(Job *job) {
    const Shape *shape = &job_input(job, 0)->shape;
    int axis = shape->rank;
    if (job_int(job, "axis") != axis && !job_axis(job, job_int(job, "axis"), shape->rank, &axis))
        return false;
    return job_view(job, 0,
                    &SHAPE(shape_span(shape, 0, axis), shape_span(shape, axis, shape->rank)));
}

static bool squeeze(Job *job) {
    const Shape *from = &job_input(job, 0)->shape;
    Integers given;
    if (!job_integers(job, "axes", 1, &given))
        return false;
    uint32_t dropped = job_has(job, "axes") || job_input(job, 1) ? 0 : UINT32_MAX;
    FOR_EACH (each, given) {
        int axis = 0;
        if (!job_axis(job, *each, from->rank, &axis))
            return false;
        REQUIRE(job, from->dims[axis] == 1, "axis %d is not of extent 1", axis);
        dropped |= 1U << axis;
    }
    Shape shape = SCALAR;
    for (int axis = 0; axis < from->rank; axis++)
        if (from->dims[axis] != 1 || !(dropped >> axis & 1))
            shape.dims[shape.rank++] = from->dims[axis];
    return job_view(job, 0, &shape);
}

static bool unsqueeze(Job *job) {
    const Shape *from = &job_input(job, 0)->shape;
    Integers given;
    if (!job_integers(job, "axes", 1, &given))
        return false;
    if (given.count > (size_t)(MAX_RANK - from->rank))
        return JOB_DECLINE(job, "a rank above %d is not supported", MAX_RANK);
    Shape shape = {from->rank + (int)given.count};
    int axes[MAX_RANK];
    if (!job_axes(job, given, shape.rank, axes))
        return false;
    for (size_t i = 0; i < given.count; i++)
        shape.dims[axes[i]] = 1;
    for (int axis = 0, next = 0; axis < shape.rank; axis++)
        if (!shape.dims[axis])
            shape.dims[axis] = from->dims[next++];
    return job_view(job, 0, &shape);
}

static void permute(const Job *job, const Tensor *x, const Shape *from, const int *order,
                    Tensor *y) {
    Shape shape = {from->rank};
    Strides own = cpu_strides(from), strides = {0};
    for (int axis = 0; axis < shape.rank; axis++) {
        shape.dims[axis] = from->dims[order[axis]];
        strides.along[axis] = own.along[order[axis]];
    }
    cpu_permute(job->context->threads, y, &shape, x, strides);
}

void cpu_transpose_order(const Node *node, int rank, int *order) {
    Integers given = node_ints(node, "perm");
    for (int axis = 0; axis < rank; axis++)
        order[axis] = given.count ? (int)(given.items[axis] + rank) % rank : rank - 1 - axis;
}

static bool transpose(Job *job) {
    const Tensor *x = job_input(job, 0);
    Integers given = node_ints(job->node, "perm");
    Shape shape = {x->shape.rank};
    int order[MAX_RANK];
    REQUIRE(job, !given.count || given.count == (size_t)shape.rank, "perm has the wrong length");
    if (!job_axes(job, given, shape.rank, order))
        return false;
    cpu_transpose_order(job->node, shape.rank, order);
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = x->shape.dims[order[axis]];
    Tensor *y = job_result(job, x->type, &shape);
    if (y)
        permute(job, x, &x->shape, order, y);
    return y != NULL;
}

static bool expand(Job *job) {
    const Tensor *x = job_input(job, 0);
    Integers dims;
    Shape shape;
    if (!job_integers(job, NULL, 1, &dims) || !job_shape(job, dims, &shape))
        return false;
    REQUIRE(job, cpu_broadcast(&shape, &x->shape), "the shapes do not broadcast");
    Tensor *y = job_result(job, x->type, &shape);
    if (y)
        cpu_copy_strided(y, &shape, x, 0, cpu_broadcast_strides(&x->shape, shape.rank));
    return y != NULL;
}

static bool find_block(Job *job, int64_t *block, int64_t *area) {
    *block = job_int(job, "blocksize");
    REQUIRE(job, job_input(job, 0)->shape.rank == 4, "the input must have rank 4");
    REQUIRE(job, *block > 0 && checked_multiply(*block, *block, area), "blocksize is out of range");
    return true;
}

static bool depth_to_space(Job *job) {
    const Tensor *x = job_input(job, 0);
    const int64_t *dims = x->shape.dims;
    int64_t block = 0, area = 0, height = 0, width = 0;
    int depth_first = 0;
    if (!find_block(job, &block, &area) || !job_choice(job, "mode", "DCR CRD", &depth_first))
        return false;
    REQUIRE(job,
            dims[1] % area == 0 && checked_multiply(dims[2], block, &height) &&
                checked_multiply(dims[3], block, &width),
            "blocksize does not fit the input");
    int64_t depth = dims[1] / area;
    Tensor *y = job_result(job, x->type, &SHAPE(dims[0], depth, height, width));
    if (y && depth_first)
        permute(job, x, &SHAPE(dims[0], depth, block, block, dims[2], dims[3]),
                (int[]){0, 1, 4, 2, 5, 3}, y);
    else if (y)
        permute(job, x, &SHAPE(dims[0], block, block, depth, dims[2], dims[3]),
                (int[]){0, 3, 4, 1, 5, 2}, y);
    return y != NULL;
}

static bool space_to_depth(Job *job) {
    const Tensor *x = job_input(job, 0);
    const int64_t *dims = x->shape.dims;
    int64_t block = 0, area = 0, depth = 0;
    int depth_first = 0;
    if (!find_block(job, &block, &area) || !job_choice(job, "mode", "DCR CRD", &depth_first))
        return false;
    REQUIRE(job,
            dims[2] % block == 0 && dims[3] % block == 0 && checked_multiply(dims[1], area, &depth),
            "blocksize does not fit the input");
    int64_t height = dims[2] / block, width = dims[3] / block;
    Tensor *y = job_result(job, x->type, &SHAPE(dims[0], depth, height, width));
    if (y)
        permute(job, x, &SHAPE(dims[0], dims[1], height, block, width, block),
                depth_first ? (int[]){0, 1, 3, 5, 2, 4} : (int[]){0, 3, 5, 1, 2, 4}, y);
    return y != NULL;
}

const CpuOperator CPU_LAYOUT_OPERATORS[] = {
    {"Identity", identity},
    {"Dropout", dropout},
    {"Reshape", reshape},
    {"Flatten", flatten},
    {"Squeeze", squeeze},
    {"Unsqueeze", unsqueeze},
    {"Transpose", transpose},
    {"Expand", expand},
    {"DepthToSpace", depth_to_space},
    {"SpaceToDepth", space_to_depth},
    {0},
};
