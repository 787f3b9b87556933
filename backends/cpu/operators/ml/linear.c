#include "backends/cpu/operators/ml/linear.h"

#include "backends/cpu/operators/algebra/product.h"

const float *cpu_linear_scores(Job *job, Samples samples, size_t lines) {
    Tensor coefficients = cpu_listed(job, "coefficients");
    size_t count = 0;
    if (!checked_multiply(lines, samples.features, &count) || count != coefficients.count) {
        job_stop(job, STATUS_ERROR, "the coefficients do not match the features");
        return NULL;
    }
    Matrices matrices = {.values = &coefficients,
                         .count = 1,
                         .columns = lines,
                         .run_count = 1,
                         .run_length = samples.features,
                         .column_stride = samples.features,
                         .term_stride = 1};
    const Tensor *x = job_converted(job, job_input(job, 0), TYPE_FLOAT32);
    Product product = {.batches = 1,
                       .rows = samples.rows,
                       .a = x ? x->data : NULL,
                       .a_stride = samples.features,
                       .b = job->memo ? job->memo
                                      : cpu_panels_of(job, TERMS_FLOATS, &matrices, true),
                       .c = job_unfilled(job, TYPE_FLOAT32, &SHAPE(samples.rows, lines))};
    return cpu_product_run(job, product) ? product.c->data : NULL;
}

static bool linear_model(Job *job) {
    Floats coefficients = node_floats(job->node, "coefficients"),
           intercepts = node_floats(job->node, "intercepts");
    Samples samples;
    Scoring scoring;
    if (!cpu_samples(job, job_input(job, 0), &samples) || !cpu_scoring_begin(job, &scoring))
        return false;
    if (!scoring.labels.count) {
        REQUIRE(job, job_int(job, "targets") > 0, "targets must be positive");
        scoring.count = (size_t)job_int(job, "targets");
    }
    scoring.shares_score =
        scoring.labels.count == 2 && coefficients.count == samples.features && intercepts.count < 2;
    for (size_t i = 0; scoring.shares_score && i < coefficients.count; i++)
        scoring.is_margin |= coefficients.items[i] < 0;
    size_t lines = scoring.shares_score ? 1 : scoring.count;
    REQUIRE(job, !intercepts.count || intercepts.count == lines,
            "there must be one intercept for each score");
    if (!cpu_scoring_outputs(job, samples.rows, TYPE_FLOAT32, &scoring))
        return false;
    const float *sums = cpu_linear_scores(job, samples, lines);
    double *scores = sums ? job_buffer(job, scoring.count, sizeof *scores) : NULL;
    for (size_t row = 0; scores && row < samples.rows; row++) {
        for (size_t i = 0; i < lines; i++)
            scores[i] =
                (double)sums[row * lines + i] + (intercepts.count ? intercepts.items[i] : 0);
        cpu_store_row(&scoring, row, scores);
    }
    return scores != NULL;
}

const CpuOperator CPU_LINEAR_OPERATORS[] = {
    {"LinearClassifier", linear_model},
    {"LinearRegressor", linear_model},
    {0},
};
