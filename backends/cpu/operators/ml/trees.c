// Tree ensembles. A block of rows passes each tree in turn, so the votes of a row add up in one
// order.
#include "backends/cpu/operators/math/elementwise.h"
#include "backends/cpu/operators/ml/forest.h"
#include "backends/cpu/operators/ml/scores.h"

#include <math.h>

enum { BLOCK_ROWS = 64, WALKERS = 8 };

typedef struct {
    const Forest *forest;
    const Tensor *x;
    Samples samples;
    Scoring scoring;
    Tensor bases;
    size_t block_rows;
    double *scores; // a block of them for each thread
    bool *voted;    // the same
} Ensemble;

static bool is_member(const Tensor *members, size_t first, double x) {
    for (size_t i = first; i < members->count && !isnan(cpu_real(members, i)); i++)
        if (cpu_real(members, i) == x)
            return true;
    return false;
}

static bool holds(const Forest *forest, const Test *test, double x) {
    if (isnan(x))
        return test->holds_for_nan;
    switch (test->kind) {
    case TEST_AT_MOST: return x <= test->threshold;
    case TEST_BELOW: return x < test->threshold;
    case TEST_AT_LEAST: return x >= test->threshold;
    case TEST_ABOVE: return x > test->threshold;
    case TEST_EQUAL: return x == test->threshold;
    case TEST_UNEQUAL: return x != test->threshold;
    default: return is_member(&forest->members, test->first_member, x);
    }
}

// Each walker has a node, and the place in the input where its row starts.
static void walk_any(const Ensemble *ensemble, const size_t *starts, uint32_t *nodes) {
    const Forest *forest = ensemble->forest;
    for (size_t i = 0; i < WALKERS; i++) {
        while (forest->tests[nodes[i]].kind != TEST_NONE) {
            const Fork *fork = &forest->forks[nodes[i]];
            nodes[i] = fork->next[holds(forest, &forest->tests[nodes[i]],
                                        cpu_real(ensemble->x, starts[i] + fork->feature))];
        }
    }
}

// In step and without branches, so that the loads of the walkers overlap.
static void walk_plain(const Ensemble *ensemble, const size_t *starts, uint32_t *nodes) {
    const Fork *forks = ensemble->forest->forks;
    const float *x = ensemble->x->data;
    for (uint32_t moved = 1; moved;) {
        moved = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < WALKERS; i++) {
            const Fork *fork = &forks[nodes[i]];
            uint32_t next = fork->next[x[starts[i] + fork->feature] <= fork->threshold];
            moved |= next ^ nodes[i];
            nodes[i] = next;
        }
    }
}

static void count_votes(const Forest *forest, uint32_t leaf, double *scores, bool *voted) {
    for (size_t i = forest->first_votes[leaf]; i < forest->first_votes[leaf + 1]; i++) {
        Vote vote = forest->votes[i];
        double *score = &scores[vote.target];
        if (forest->aggregate < AGGREGATE_MIN || !voted[vote.target])
            *score += vote.weight;
        else
            *score = (forest->aggregate == AGGREGATE_MIN ? cpu_least : cpu_greatest)(*score,
                                                                                     vote.weight);
        voted[vote.target] = true;
    }
}

static void poll_trees(const Ensemble *ensemble, size_t first, size_t rows, double *scores,
                       bool *voted) {
    const Forest *forest = ensemble->forest;
    bool plain = forest->is_plain && forest->features && ensemble->x->type == TYPE_FLOAT32;
    for (size_t tree = 0, row = 0; tree < forest->trees;) {
        size_t starts[WALKERS], places[WALKERS], count = 0;
        uint32_t nodes[WALKERS];
        for (size_t i = 0; i < WALKERS; i++) {
            nodes[i] = forest->roots[LESSER(tree, forest->trees - 1)];
            starts[i] = (first + row) * ensemble->samples.features;
            places[i] = row * forest->targets;
            count += tree < forest->trees;
            row = row + 1 < rows ? row + 1 : 0;
            tree += !row;
        }
        if (plain)
            walk_plain(ensemble, starts, nodes);
        else
            walk_any(ensemble, starts, nodes);
        for (size_t i = 0; i < count; i++)
            count_votes(forest, nodes[i], scores + places[i], voted + places[i]);
    }
}

static void finish_row(const Ensemble *ensemble, size_t row, double *scores) {
    const Forest *forest = ensemble->forest;
    if (ensemble->scoring.shares_score)
        scores[0] += scores[1];
    for (size_t i = 0; i < forest->targets; i++) {
        if (forest->aggregate == AGGREGATE_AVERAGE && forest->trees)
            scores[i] /= (double)forest->trees;
        if (i < ensemble->bases.count)
            scores[i] += cpu_real(&ensemble->bases, i);
    }
    cpu_store_row(&ensemble->scoring, row, scores);
}

static void score_rows(const void *context, size_t from, size_t to) {
    const Ensemble *ensemble = context;
    size_t targets = ensemble->forest->targets,
           place = cpu_thread_place() * ensemble->block_rows * targets;
    double *scores = ensemble->scores + place;
    for (size_t first = from; first < to; first += ensemble->block_rows) {
        size_t rows = LESSER(ensemble->block_rows, to - first);
        memset(scores, 0, rows * targets * sizeof *scores);
        memset(ensemble->voted + place, 0, rows * targets);
        poll_trees(ensemble, first, rows, scores, ensemble->voted + place);
        for (size_t row = 0; row < rows; row++)
            finish_row(ensemble, first + row, scores + row * targets);
    }
}

static bool find_bases(Job *job, Ensemble *ensemble) {
    Scoring *scoring = &ensemble->scoring;
    Tensor bases = ensemble->bases = FIRST_LISTED(job, "base_values_as_tensor", "base_values");
    scoring->shares_score =
        scoring->labels.count == 2 && ensemble->forest->has_one_target && bases.count < 2;
    scoring->is_margin = ensemble->forest->has_negative_weight;
    REQUIRE(job,
            !bases.count || (type_is_float(bases.type) &&
                             (scoring->shares_score || bases.count == scoring->count)),
            "there must be one base value for each score");
    return true;
}

static bool run_ensemble(Job *job) {
    Ensemble ensemble = {.x = job_input(job, 0)};
    Scoring *scoring = &ensemble.scoring;
    if (!cpu_samples(job, ensemble.x, &ensemble.samples) || !cpu_scoring_begin(job, scoring))
        return false;
    if (!scoring->labels.count) {
        REQUIRE(job, job_int(job, "n_targets") > 0, "n_targets must be positive");
        scoring->count = (size_t)job_int(job, "n_targets");
    }
    size_t rows = ensemble.samples.rows;
    if (!cpu_scoring_outputs(
            job, rows, job_has(job, "tree_roots") ? ensemble.x->type : TYPE_FLOAT32, scoring) ||
        !(ensemble.forest = cpu_forest_of(job, scoring->count)) || !find_bases(job, &ensemble))
        return false;
    const Forest *forest = ensemble.forest;
    REQUIRE(job, forest->features <= ensemble.samples.features, "the input has too few features");
    Threads *threads = job->context->threads;
    ensemble.block_rows = LESSER(rows, BLOCK_ROWS);
    size_t places = cpu_threads_count(threads) * ensemble.block_rows * scoring->count;
    double cost = 40 * (double)forest->trees + 20 * (double)scoring->count;
    if (!(ensemble.scores = job_buffer(job, places, sizeof(double))) ||
        !(ensemble.voted = job_buffer(job, places, sizeof(bool))) ||
        !job_spend(job, cost * (double)rows))
        return false;
    cpu_parallel(threads, rows, cost, score_rows, &ensemble);
    return true;
}

const CpuOperator CPU_TREES_OPERATORS[] = {
    {"TreeEnsemble", run_ensemble},
    {"TreeEnsembleClassifier", run_ensemble},
    {"TreeEnsembleRegressor", run_ensemble},
    {0},
};
