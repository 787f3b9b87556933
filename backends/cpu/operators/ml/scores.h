// From the raw scores of a classical model to its outputs.
#pragma once

#include "backends/cpu/operators/ml/lists.h"

// Numbered as TreeEnsemble has them.
typedef enum {
    TRANSFORM_NONE,
    TRANSFORM_SOFTMAX,
    TRANSFORM_LOGISTIC,
    TRANSFORM_SOFTMAX_ZERO,
    TRANSFORM_PROBIT,
} Transform;

typedef struct {
    Transform transform;
    Tensor labels;          // of a classifier
    size_t count;           // of the scores in a row
    bool shares_score;      // two classes have one score, which is that of the second
    bool is_margin;         // that score may be negative, so the first class gets its opposite
    Tensor *chosen, *given; // the labels, if it is a classifier, and the scores
} Scoring;

// Reads the transform and the labels.
MUST_CHECK bool cpu_scoring_begin(Job *job, Scoring *scoring);

// Gives the outputs, once `count` is known. False also if there is nothing to fill.
MUST_CHECK bool cpu_scoring_outputs(Job *job, size_t rows, ElementType type, Scoring *scoring);

// The place of the first of the highest scores.
size_t cpu_top_score(const double *scores, size_t count);

// Transforms the scores in place, and stores them.
void cpu_store_scores(const Scoring *scoring, size_t row, double *scores);

// The same, with the label of the top score. A shared score is the first of two places.
void cpu_store_row(const Scoring *scoring, size_t row, double *scores);
