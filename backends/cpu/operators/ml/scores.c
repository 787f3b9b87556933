#include "backends/cpu/operators/ml/scores.h"

#include "backends/cpu/operators/math/activation.h"

#include <math.h>

bool cpu_scoring_begin(Job *job, Scoring *scoring) {
    const Attribute *given = node_attribute(job->node, "post_transform");
    int transform = 0;
    if (given->kind == ATTRIBUTE_INT) {
        REQUIRE(job, given->integer >= 0 && given->integer <= TRANSFORM_PROBIT,
                "post_transform is out of range");
        transform = (int)given->integer;
    } else if (!job_choice(job, "post_transform", "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT",
                           &transform)) {
        return false;
    }
    *scoring = (Scoring){(Transform)transform};
    if (job->node->schema->most_outputs == 1)
        return true;
    scoring->labels =
        FIRST_LISTED(job, "classlabels_strings", "classlabels_ints", "classlabels_int64s");
    scoring->count = scoring->labels.count;
    return scoring->count || JOB_FAIL(job, "it has no labels");
}

bool cpu_scoring_outputs(Job *job, size_t rows, ElementType type, Scoring *scoring) {
    bool classifies = scoring->labels.count;
    if (classifies && !(scoring->chosen = job_output(job, 0, scoring->labels.type, &SHAPE(rows))))
        return false;
    scoring->given = job_output(job, classifies, type, &SHAPE(rows, scoring->count));
    return scoring->given && scoring->given->count;
}

size_t cpu_top_score(const double *scores, size_t count) {
    size_t top = 0;
    for (size_t i = 1; i < count; i++)
        top = scores[i] > scores[top] ? i : top;
    return top;
}

// Newton's method on the logarithm of the lower tail. That is concave, so it converges.
static double normal_quantile(double share) {
    if (share > 0.5)
        return -normal_quantile(1 - share);
    if (!(share > 0))
        return share == 0 ? -INFINITY : NAN;
    double x = 0, step = 1;
    if (share < 0.1)
        x = -sqrt(-2 * log(share));
    for (int turn = 0; turn < 50 && fabs(step) > 1e-12; turn++) {
        double tail = erfc(-x * M_SQRT1_2) / 2, density = exp(-x * x / 2) / sqrt(2 * M_PI);
        step = log(tail / share) * tail / density;
        x -= step;
    }
    return x;
}

static void softmax(double *scores, size_t count, bool keeps_zeros) {
    double top = -INFINITY, total = 0;
    for (size_t i = 0; i < count; i++)
        if (!keeps_zeros || scores[i] != 0)
            top = scores[i] > top ? scores[i] : top;
    for (size_t i = 0; i < count; i++)
        if (!keeps_zeros || scores[i] != 0)
            total += scores[i] = exp(scores[i] - top);
    for (size_t i = 0; i < count && total != 0; i++)
        scores[i] /= total;
}

void cpu_store_scores(const Scoring *scoring, size_t row, double *scores) {
    Transform transform = scoring->transform;
    if (transform == TRANSFORM_SOFTMAX || transform == TRANSFORM_SOFTMAX_ZERO)
        softmax(scores, scoring->count, transform == TRANSFORM_SOFTMAX_ZERO);
    for (size_t i = 0; i < scoring->count; i++) {
        if (transform == TRANSFORM_LOGISTIC)
            scores[i] = cpu_sigmoid(scores[i]);
        if (transform == TRANSFORM_PROBIT)
            scores[i] = normal_quantile(scores[i]);
        cpu_set_real(scoring->given, row * scoring->count + i, scores[i]);
    }
}

void cpu_store_row(const Scoring *scoring, size_t row, double *scores) {
    if (scoring->shares_score) {
        bool is_share = scoring->transform == TRANSFORM_PROBIT ||
                        (scoring->transform == TRANSFORM_NONE && !scoring->is_margin);
        scores[1] = scores[0];
        scores[0] = is_share ? 1 - scores[1] : -scores[1];
    }
    if (scoring->chosen)
        cpu_move(scoring->chosen, row, &scoring->labels, cpu_top_score(scores, scoring->count), 1);
    cpu_store_scores(scoring, row, scores);
}
