#include "backends/cpu/operators/tensor/slicing.h"

// The shape of one part within the whole, with 1 along the axis.
static bool part_shape(Job *job, const Tensor *part, int64_t given, bool stacks, int *axis,
                       Shape *shape) {
    *shape = part->shape;
    if ((stacks && !job_append_axis(job, shape, 1)) || !job_axis(job, given, shape->rank, axis))
        return false;
    for (int i = *axis + 1; i < shape->rank && stacks; i++)
        shape->dims[i] = part->shape.dims[i - 1];
    shape->dims[*axis] = 1;
    return true;
}

bool cpu_join(Job *job, size_t output, Values parts, int64_t given, bool stacks) {
    REQUIRE(job, parts.count, "there is nothing to join");
    const Tensor *first = parts.items[0].tensor;
    Shape shape, other;
    int axis = 0;
    int64_t length = 0;
    if (!part_shape(job, first, given, stacks, &axis, &shape))
        return false;
    FOR_EACH (part, parts) {
        if (!part_shape(job, part->tensor, given, stacks, &axis, &other))
            return false;
        REQUIRE(job,
                part->tensor->type == first->type && shape_equal(&shape, &other) &&
                    checked_add(length, stacks ? 1 : part->tensor->shape.dims[axis], &length),
                "the parts do not match");
    }
    shape.dims[axis] = length;
    Tensor *y = job_output(job, output, first->type, &shape);
    if (!y)
        return false;
    size_t outer = y->count ? shape_span(&shape, 0, axis) : 0, at = 0;
    for (size_t i = 0; i < outer; i++) {
        FOR_EACH (part, parts) {
            size_t run = part->tensor->count / outer;
            cpu_move(y, at, part->tensor, i * run, run);
            at += run;
        }
    }
    return true;
}

void cpu_cut(const Tensor *x, int axis, size_t start, size_t length, Tensor *part) {
    Lanes lanes = cpu_lanes(&x->shape, axis, axis + 1);
    size_t run = length * lanes.inner;
    for (size_t i = 0; i < lanes.outer && run; i++)
        cpu_move(part, i * run, x, (i * lanes.length + start) * lanes.inner, run);
}

Shape cpu_shape_without(const Shape *shape, int axis) {
    Shape rest = SCALAR;
    for (int i = 0; i < shape->rank; i++)
        if (i != axis)
            rest.dims[rest.rank++] = shape->dims[i];
    return rest;
}

static bool concat(Job *job) {
    size_t count = job->node->inputs.count;
    Values parts = {job_scratch(job, count, sizeof(Value)), count};
    for (size_t i = 0; parts.items && i < count; i++)
        parts.items[i] = value_of_tensor(job_input(job, i));
    return parts.items && cpu_join(job, 0, parts, job_int(job, "axis"), false);
}

static bool split(Job *job) {
    const Tensor *x = job_input(job, 0);
    int64_t count = (int64_t)job->node->outputs.count, start = 0;
    Integers lengths;
    int axis = 0;
    if (!job_integers(job, "split", 1, &lengths) ||
        !job_axis(job, job_int(job, "axis"), x->shape.rank, &axis))
        return false;
    REQUIRE(job, !lengths.count || lengths.count == (size_t)count, "split has the wrong length");
    int64_t extent = x->shape.dims[axis], even = extent / count + (extent % count != 0);
    for (int64_t i = 0; i < count; i++) {
        Shape shape = x->shape;
        int64_t length = lengths.count ? lengths.items[i] : LESSER(even, extent - start);
        REQUIRE(job, length >= 0 && length <= extent - start, "the parts exceed the input");
        shape.dims[axis] = length;
        Tensor *part = job_output(job, (size_t)i, x->type, &shape);
        if (part)
            cpu_cut(x, axis, (size_t)start, (size_t)length, part);
        else if (!job->probing)
            return false;
        start += length;
    }
    REQUIRE(job, start == extent, "the parts fall short of the input");
    return true;
}

static int64_t clamp_bound(int64_t bound, int64_t extent, int64_t least, int64_t most) {
    bound += bound < 0 ? extent : 0;
    return LESSER(GREATER(bound, least), most);
}

static bool slice(Job *job) {
    const Tensor *x = job_input(job, 0);
    Integers starts, ends, given, steps;
    int axes[MAX_RANK];
    if (!job_integers(job, "starts", 1, &starts) || !job_integers(job, "ends", 2, &ends) ||
        !job_integers(job, "axes", 3, &given) || !job_integers(job, NULL, 4, &steps) ||
        !job_axes(job, given, x->shape.rank, axes))
        return false;
    size_t count = starts.count, first = 0;
    REQUIRE(job,
            count <= (size_t)x->shape.rank && ends.count == count &&
                (!given.count || given.count == count) && (!steps.count || steps.count == count),
            "the lists differ in length");
    Shape shape = x->shape;
    Strides strides = cpu_strides(&shape);
    for (size_t i = 0; i < count; i++) {
        int axis = given.count ? axes[i] : (int)i;
        int64_t extent = shape.dims[axis], step = steps.count ? steps.items[i] : 1;
        REQUIRE(job, step, "a step is zero");
        int64_t back = step < 0;
        int64_t start = clamp_bound(starts.items[i], extent, 0, extent - back);
        int64_t end = clamp_bound(ends.items[i], extent, -back, extent - back);
        int64_t distance = back ? start - end : end - start;
        shape.dims[axis] = distance > 0 ? (end - start + (back ? 1 : -1)) / step + 1 : 0;
        first += (size_t)start * (size_t)strides.along[axis];
        strides.along[axis] *= shape.dims[axis] > 1 ? step : 0;
    }
    Tensor *y = job_result(job, x->type, &shape);
    if (y)
        cpu_copy_strided(y, &shape, x, first, strides);
    return y != NULL;
}

const CpuOperator CPU_SLICING_OPERATORS[] = {
    {"Concat", concat},
    {"Split", split},
    {"Slice", slice},
    {0},
};
