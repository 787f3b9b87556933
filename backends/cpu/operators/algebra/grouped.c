// GroupedMatMul. The rows that chose one group are multiplied together.
#include "backends/cpu/operators/algebra/product.h"

// The choices of each group, as lists that are linked through `next` and end in 0. They count
// from 1.
typedef struct {
    size_t *first, *next;
} Choices;

static bool list_choices(Job *job, size_t groups, Choices *choices) {
    const Tensor *indices = job_input(job, 2);
    *choices = (Choices){job_scratch(job, groups, sizeof(size_t)),
                         job_buffer(job, indices->count + 1, sizeof(size_t))};
    if (!choices->first || !choices->next)
        return false;
    for (size_t choice = indices->count; choice; choice--) {
        Whole group = cpu_whole(indices, choice - 1);
        REQUIRE(job, group >= 0 && group < groups, "group %ld is out of range", (long)group);
        choices->next[choice] = choices->first[group];
        choices->first[group] = choice;
    }
    return true;
}

static bool multiply_groups(Job *job, const Panels *weights, Tensor *sums) {
    const Tensor *x = job_converted(job, job_input(job, 0), sums->type);
    const Tensor *bias = job_converted(job, job_input(job, 3), sums->type);
    size_t groups = (size_t)job_input(job, 1)->shape.dims[0], columns = weights->columns;
    size_t per_row = (size_t)sums->shape.dims[1];
    size_t *starts = job_buffer(job, sums->count / columns, sizeof *starts);
    Tensor *part = job_unfilled(job, sums->type, &sums->shape);
    Choices choices;
    if (!x || (job_input(job, 3) && !bias) || !starts || !part ||
        !list_choices(job, groups, &choices))
        return false;
    for (size_t group = 0; group < groups; group++) {
        Product product = {.batches = 1,
                           .a = x->data,
                           .a_rows = starts,
                           .b = weights,
                           .b_choices = &group,
                           .c = part};
        for (size_t choice = choices.first[group]; choice; choice = choices.next[choice])
            starts[product.rows++] = (choice - 1) / per_row * weights->depth;
        if (bias)
            product.start = (const char *)bias->data + group * columns * type_size(bias->type);
        part->count = product.rows * columns;
        if (product.rows && !cpu_product_run(job, product))
            return false;
        for (size_t choice = choices.first[group], row = 0; choice; choice = choices.next[choice])
            cpu_move(sums, (choice - 1) * columns, part, row++ * columns, columns);
    }
    return true;
}

static bool grouped_matmul(Job *job) {
    const Shape *x = &job_input(job, 0)->shape, *weights = &job_input(job, 1)->shape;
    const Shape *indices = &job_input(job, 2)->shape;
    const Tensor *bias = job_input(job, 3);
    bool transposed = job_int(job, "transB");
    REQUIRE(job, x->rank == 2 && weights->rank == 3 && indices->rank == 2, "a rank is wrong");
    int64_t depth = weights->dims[1 + transposed], columns = weights->dims[2 - transposed];
    REQUIRE(job,
            x->dims[1] == depth && indices->dims[0] == x->dims[0] &&
                (!bias || shape_equal(&bias->shape, &SHAPE(weights->dims[0], columns))),
            "the shapes do not match");
    Tensor *y =
        job_result(job, job_input(job, 0)->type, &SHAPE(x->dims[0], indices->dims[1], columns));
    Tensor *sums = y ? job_workspace(job, y, cpu_product_type(y->type)) : NULL;
    const Panels *panels =
        sums ? cpu_panels_of_input(job, 1, (size_t)depth, (size_t)columns, transposed) : NULL;
    return panels && multiply_groups(job, panels, sums) && cpu_deliver(sums, y);
}

const CpuOperator CPU_GROUPED_OPERATORS[] = {
    {"GroupedMatMul", grouped_matmul},
    {0},
};
