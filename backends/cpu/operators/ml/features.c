// Operators that prepare numeric features for a classical model.
#include "backends/cpu/operators/math/elementwise.h"
#include "backends/cpu/operators/ml/lists.h"

#include <math.h>

static size_t features_of(const Tensor *x) {
    return x->shape.rank ? (size_t)x->shape.dims[x->shape.rank - 1] : 1;
}

static bool check_length(Job *job, size_t count) {
    REQUIRE(job, count == 1 || count == features_of(job_input(job, 0)),
            "a list must have one value, or one for each feature");
    return true;
}

static bool scale(Job *job) {
    const Tensor *x = job_input(job, 0);
    Floats offsets = node_floats(job->node, "offset"), factors = node_floats(job->node, "scale");
    REQUIRE(job, offsets.count == factors.count, "offset and scale differ in length");
    Tensor *y = check_length(job, offsets.count) ? job_result(job, TYPE_FLOAT32, &x->shape) : NULL;
    for (size_t start = 0; y && start < y->count; start += offsets.count)
        for (size_t i = 0; i < offsets.count; i++)
            cpu_set_real(y, start + i,
                         (cpu_real(x, start + i) - offsets.items[i]) * factors.items[i]);
    return y != NULL;
}

static bool impute(Job *job) {
    const Tensor *x = job_input(job, 0);
    bool real = type_is_float(x->type);
    Tensor values = cpu_listed(job, real ? "imputed_value_floats" : "imputed_value_int64s");
    double missing = node_float(job->node, "replaced_value_float");
    int64_t missing_whole = job_int(job, "replaced_value_int64");
    Tensor *y = check_length(job, values.count) ? job_result(job, x->type, &x->shape) : NULL;
    const Tensor *fillers = y ? job_converted(job, &values, x->type) : NULL;
    if (!fillers)
        return false;
    cpu_move(y, 0, x, 0, x->count);
    for (size_t i = 0; i < y->count; i++)
        if (real ? cpu_real(x, i) == missing || (isnan(missing) && isnan(cpu_real(x, i)))
                 : cpu_whole(x, i) == missing_whole)
            cpu_move(y, i, fillers, i % values.count, 1);
    return true;
}

static bool binarize(Job *job) {
    const Tensor *x = job_input(job, 0);
    double threshold = node_float(job->node, "threshold");
    Tensor *y = job_result(job, x->type, &x->shape);
    for (size_t i = 0; y && i < y->count; i++)
        cpu_set_whole(y, i, cpu_real(x, i) > threshold);
    return y != NULL;
}

enum { NORM_MAX, NORM_L1, NORM_L2 };

static double norm_of(int norm, const Tensor *x, size_t start, size_t count) {
    double total = norm == NORM_MAX ? -INFINITY : 0;
    for (size_t i = start; i < start + count; i++) {
        double value = cpu_real(x, i);
        if (norm == NORM_MAX)
            total = cpu_greatest(total, value);
        else
            total += norm == NORM_L1 ? fabs(value) : value * value;
    }
    return norm == NORM_L2 ? sqrt(total) : total;
}

static bool normalize(Job *job) {
    const Tensor *x = job_input(job, 0);
    Samples samples;
    int norm = 0;
    if (!cpu_samples(job, x, &samples) || !job_choice(job, "norm", "MAX L1 L2", &norm))
        return false;
    Tensor *y = job_result(job, TYPE_FLOAT32, &x->shape);
    for (size_t start = 0; y && start < y->count; start += samples.features) {
        double divisor = norm_of(norm, x, start, samples.features);
        for (size_t i = start; i < start + samples.features; i++)
            cpu_set_real(y, i, divisor == 0 ? cpu_real(x, i) : cpu_real(x, i) / divisor);
    }
    return y != NULL;
}

static bool extract(Job *job) {
    const Tensor *x = job_input(job, 0), *indices = job_input(job, 1);
    REQUIRE(job, x->shape.rank, "a scalar has no features");
    Shape shape = x->shape.rank == 1 ? SHAPE(1, 0) : x->shape;
    shape.dims[shape.rank - 1] = (int64_t)indices->count;
    Tensor *y = job_result(job, x->type, &shape);
    for (size_t i = 0; y && i < y->count; i++) {
        int64_t index = ((const int64_t *)indices->data)[i % indices->count];
        REQUIRE(job, (size_t)index < features_of(x), "index %ld is out of range", (long)index);
        cpu_move(y, i, x, i / indices->count * features_of(x) + (size_t)index, 1);
    }
    return y != NULL;
}

static bool join_features(Job *job) {
    Samples all = {0}, own;
    for (size_t i = 0; i < job->node->inputs.count; i++) {
        REQUIRE(job, job_input(job, i), "an input is omitted");
        if (!cpu_samples(job, job_input(job, i), &own))
            return false;
        REQUIRE(job, !i || own.rows == all.rows, "the inputs differ in their rows");
        REQUIRE(job, checked_add(all.features, own.features, &all.features),
                "the output is too large");
        all.rows = own.rows;
    }
    Tensor *y = job_result(job, TYPE_FLOAT32, &SHAPE(all.rows, all.features));
    for (size_t i = 0, column = 0; y && i < job->node->inputs.count; i++) {
        const Tensor *x = job_converted(job, job_input(job, i), TYPE_FLOAT32);
        if (!x)
            return false;
        for (size_t row = 0; row < all.rows; row++)
            cpu_move(y, row * all.features + column, x, row * features_of(x), features_of(x));
        column += features_of(x);
    }
    return y != NULL;
}

const CpuOperator CPU_FEATURES_OPERATORS[] = {
    {"Scaler", scale},
    {"Imputer", impute},
    {"Binarizer", binarize},
    {"Normalizer", normalize},
    {"ArrayFeatureExtractor", extract},
    {"FeatureVectorizer", join_features},
    {0},
};
