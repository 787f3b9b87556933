// NonMaxSuppression.
#include "backends/cpu/job.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    float low[2], high[2];
} Box;

typedef struct {
    float score;
    size_t index;
    Box box;
} Candidate;

typedef struct {
    int64_t most;
    double overlap, least_score;
    size_t boxes, classes;
    Candidate *candidates;
} Selection;

static Box box_of(const float *numbers, bool centred) {
    Box box;
    for (int axis = 0; axis < 2; axis++) {
        float a = centred ? numbers[axis] - numbers[axis + 2] / 2 : numbers[axis];
        float b = centred ? numbers[axis] + numbers[axis + 2] / 2 : numbers[axis + 2];
        box.low[axis] = fminf(a, b);
        box.high[axis] = fmaxf(a, b);
    }
    return box;
}

static float overlap_of(const Box *a, const Box *b) {
    float shared = 1, first = 1, second = 1;
    for (int axis = 0; axis < 2; axis++) {
        shared *= fmaxf(fminf(a->high[axis], b->high[axis]) - fmaxf(a->low[axis], b->low[axis]), 0);
        first *= a->high[axis] - a->low[axis];
        second *= b->high[axis] - b->low[axis];
    }
    return shared / (first + second - shared);
}

static int best_first(const void *first, const void *second) {
    const Candidate *a = first, *b = second;
    if (a->score != b->score)
        return a->score < b->score ? 1 : -1;
    return (a->index > b->index) - (a->index < b->index);
}

// For one class of one member. The boxes that stay become the first candidates.
static size_t select_boxes(const Job *job, const Selection *selection, size_t row) {
    const float *boxes = job_input(job, 0)->data, *scores = job_input(job, 1)->data;
    Candidate *candidates = selection->candidates;
    bool centred = job_int(job, "center_point_box");
    size_t count = 0, kept = 0;
    for (size_t i = 0; i < selection->boxes; i++) {
        float score = scores[row * selection->boxes + i];
        if (score >= selection->least_score)
            candidates[count++] = (Candidate){
                score, i,
                box_of(boxes + 4 * (row / selection->classes * selection->boxes + i), centred)};
    }
    qsort(candidates, count, sizeof *candidates, best_first);
    for (size_t i = 0; i < count && (int64_t)kept < selection->most; i++) {
        size_t clear = 0;
        while (clear < kept &&
               !(overlap_of(&candidates[clear].box, &candidates[i].box) > selection->overlap))
            clear++;
        if (clear == kept)
            candidates[kept++] = candidates[i];
    }
    return kept;
}

static bool suppress(Job *job) {
    const Tensor *boxes = job_input(job, 0), *scores = job_input(job, 1);
    const int64_t *dims = scores->shape.dims;
    REQUIRE(job, scores->shape.rank == 3 && shape_equal(&boxes->shape, &SHAPE(dims[0], dims[2], 4)),
            "the boxes do not match the scores");
    Selection selection = {.least_score = -INFINITY,
                           .boxes = scores->count ? (size_t)dims[2] : 0,
                           .classes = (size_t)dims[1]};
    if (job->probing || !job_integer(job, 2, &selection.most) ||
        !job_real(job, 3, &selection.overlap) || !job_real(job, 4, &selection.least_score))
        return false;
    size_t most = LESSER((size_t)GREATER(selection.most, 0), selection.boxes), count = 0;
    size_t rows = most ? scores->count / selection.boxes : 0;
    int64_t *found = job_buffer(job, rows * most, 3 * sizeof *found);
    selection.candidates = job_buffer(job, selection.boxes, sizeof(Candidate));
    if (!found || !selection.candidates || !job_spend(job, (double)scores->count * (double)most))
        return false;
    for (size_t row = 0; row < rows; row++) {
        size_t kept = select_boxes(job, &selection, row);
        for (size_t i = 0; i < kept; i++) {
            found[count++] = (int64_t)(row / selection.classes);
            found[count++] = (int64_t)(row % selection.classes);
            found[count++] = (int64_t)selection.candidates[i].index;
        }
    }
    Tensor *y = job_result(job, TYPE_INT64, &SHAPE(count / 3, 3));
    if (y)
        memcpy(y->data, found, count * sizeof *found);
    return y != NULL;
}

const CpuOperator CPU_SUPPRESSION_OPERATORS[] = {
    {"NonMaxSuppression", suppress},
    {0},
};
