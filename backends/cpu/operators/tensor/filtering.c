// Operators that keep some of the elements, or turn some round.
#include "backends/cpu/job.h"

static bool trilu(Job *job) {
    const Tensor *x = job_input(job, 0);
    int64_t diagonal = 0;
    REQUIRE(job, x->shape.rank >= 2, "the input must hold matrices");
    Tensor *y = job_result(job, x->type, &x->shape);
    if (!y || !job_integer(job, 1, &diagonal))
        return false;
    Bytes zero = x->type == TYPE_STRING ? bytes_of_string("") : (Bytes){0};
    const Tensor filler = {.data = &zero};
    int64_t rows = x->shape.dims[x->shape.rank - 2], columns = x->shape.dims[x->shape.rank - 1];
    bool upper = job_int(job, "upper");
    for (size_t i = 0; i < y->count; i++) {
        int64_t offset = (int64_t)i % columns - (int64_t)i / columns % rows;
        bool kept = upper ? offset >= diagonal : offset <= diagonal;
        cpu_move(y, i, kept ? x : &filler, kept ? i : 0, 1);
    }
    return true;
}

static size_t count_true(const Tensor *flags) {
    size_t count = 0;
    for (size_t i = 0; i < flags->count; i++)
        count += cpu_whole(flags, i) != 0;
    return count;
}

static bool non_zero(Job *job) {
    const Tensor *x = job_input(job, 0);
    if (x->type == TYPE_STRING || !x->shape.rank)
        return JOB_DECLINE(job, "strings and scalars are not supported");
    const Tensor *flags = job_converted(job, x, TYPE_BOOL);
    size_t count = flags ? count_true(flags) : 0;
    Tensor *y = flags ? job_result(job, TYPE_INT64, &SHAPE(x->shape.rank, count)) : NULL;
    for (size_t i = 0, found = 0; y && i < x->count; i++) {
        if (!cpu_whole(flags, i))
            continue;
        size_t rest = i;
        for (int axis = x->shape.rank; axis-- > 0; rest /= (size_t)x->shape.dims[axis])
            cpu_set_whole(y, (size_t)axis * count + found, rest % (size_t)x->shape.dims[axis]);
        found++;
    }
    return y != NULL;
}

static bool compress(Job *job) {
    const Tensor *x = job_input(job, 0), *flags = job_converted(job, job_input(job, 1), TYPE_BOOL);
    Shape shape = job_has(job, "axis") ? x->shape : SHAPE(x->count);
    int axis = 0;
    if (!flags || !job_axis(job, job_int(job, "axis"), shape.rank, &axis))
        return false;
    Lanes lanes = cpu_lanes(&shape, axis, axis + 1);
    Tensor used = *flags;
    used.count = LESSER(used.count, lanes.length);
    shape.dims[axis] = (int64_t)count_true(&used);
    Tensor *y = job_result(job, x->type, &shape);
    for (size_t outer = 0, found = 0; y && outer < lanes.outer; outer++)
        for (size_t i = 0; i < used.count; i++)
            if (cpu_whole(&used, i))
                cpu_move(y, found++ * lanes.inner, x, (outer * lanes.length + i) * lanes.inner,
                         lanes.inner);
    return y != NULL;
}

static bool reverse_sequence(Job *job) {
    const Tensor *x = job_input(job, 0), *lengths = job_input(job, 1);
    int64_t time = job_int(job, "time_axis"), batch = job_int(job, "batch_axis");
    REQUIRE(job, x->shape.rank >= 2 && (time == 0 || time == 1) && batch == 1 - time,
            "the axes must be 0 and 1");
    REQUIRE(job, lengths->count == (size_t)x->shape.dims[batch], "a length is missing");
    Tensor *y = job_result(job, x->type, &x->shape);
    if (!y)
        return false;
    Strides strides = cpu_strides(&x->shape);
    for (int64_t b = 0; b < x->shape.dims[batch]; b++) {
        int64_t length = (int64_t)cpu_whole(lengths, (size_t)b), start = b * strides.along[batch];
        REQUIRE(job, length >= 0 && length <= x->shape.dims[time], "a length is out of range");
        for (int64_t t = 0; t < x->shape.dims[time]; t++)
            cpu_move(y, (size_t)(start + t * strides.along[time]), x,
                     (size_t)(start + (t < length ? length - 1 - t : t) * strides.along[time]),
                     (size_t)strides.along[1]);
    }
    return true;
}

const CpuOperator CPU_FILTERING_OPERATORS[] = {
    {"Trilu", trilu},
    {"NonZero", non_zero},
    {"Compress", compress},
    {"ReverseSequence", reverse_sequence},
    {0},
};
