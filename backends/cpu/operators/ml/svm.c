// Support vector machines, with the kernels and votes of libsvm.
#include "backends/cpu/operators/math/activation.h"
#include "backends/cpu/operators/math/elementwise.h"
#include "backends/cpu/operators/ml/coupling.h"
#include "backends/cpu/operators/ml/linear.h"

#include <math.h>

enum { KERNEL_LINEAR, KERNEL_POLYNOMIAL, KERNEL_RADIAL, KERNEL_SIGMOID };
enum { PANEL = 32 };

typedef struct {
    const VectorKernels *vector;
    Samples samples;
    Scoring scoring;
    const float *x;

    int kernel;
    float gamma, shift, degree;
    size_t vectors;
    const float *panels; // [vector / PANEL, feature, vector % PANEL]
    Integers class_sizes;
    Floats coefficients, rho, slopes, offsets; // the last two turn a decision into a chance
    bool gives_sign;

    size_t float_count, double_count; // that each thread has
    float *floats;
    double *doubles;
} Machine;

static void measure_panel(const Machine *machine, const float *x, const float *panel, float *sums) {
    float totals[PANEL] = {0};
    for (size_t k = 0; k < machine->samples.features; k++, panel += PANEL) {
        if (machine->kernel == KERNEL_RADIAL)
            for (size_t i = 0; i < PANEL; i++)
                totals[i] += (panel[i] - x[k]) * (panel[i] - x[k]);
        else
            for (size_t i = 0; i < PANEL; i++)
                totals[i] += panel[i] * x[k];
    }
    memcpy(sums, totals, sizeof totals);
}

// The kernel of a row with each support vector. `values` has room for whole panels.
static void apply_kernel(const Machine *machine, size_t row, float *values) {
    size_t features = machine->samples.features, count = machine->vectors;
    for (size_t first = 0; first < count; first += PANEL)
        measure_panel(machine, machine->x + row * features, machine->panels + first * features,
                      values + first);
    if (machine->kernel == KERNEL_RADIAL) {
        machine->vector->map[VECTOR_Mul]((Operand){values},
                                         (Operand){&(float){-machine->gamma}, true}, values, count);
        machine->vector->map[VECTOR_Exp]((Operand){values}, (Operand){values}, values, count);
        return;
    }
    for (size_t i = 0; i < count && machine->kernel != KERNEL_LINEAR; i++) {
        double inner = (double)machine->gamma * values[i] + machine->shift;
        values[i] =
            (float)(machine->kernel == KERNEL_SIGMOID ? tanh(inner) : pow(inner, machine->degree));
    }
}

// Over some vectors, with one line of the coefficients. `values` is followed by as much spare room.
static double weigh(const Machine *machine, float *values, size_t line, size_t first,
                    size_t count) {
    float *products = values + machine->float_count / 2;
    if (!count)
        return 0;
    machine->vector->map[VECTOR_Mul](
        (Operand){machine->coefficients.items + line * machine->vectors + first},
        (Operand){values + first}, products, count);
    return machine->vector->sum(products, count);
}

static double chance_of(const Machine *machine, size_t pair, double decision) {
    static const double LEAST = 1e-7;
    double chance =
        cpu_sigmoid(-(decision * machine->slopes.items[pair] + machine->offsets.items[pair]));
    return cpu_least(cpu_greatest(chance, LEAST), 1 - LEAST);
}

static void classify_row(const Machine *machine, size_t row, float *values, double *room) {
    const Scoring *scoring = &machine->scoring;
    const int64_t *sizes = machine->class_sizes.items;
    size_t classes = scoring->labels.count, pair = 0;
    double *votes = memset(room, 0, classes * sizeof *room), *wins = votes + classes;
    double *scores = wins + classes * classes;
    for (size_t i = 0, own = 0; i < classes; own += (size_t)sizes[i++]) {
        for (size_t j = i + 1, other = own + (size_t)sizes[i]; j < classes;
             other += (size_t)sizes[j++], pair++) {
            double decision = weigh(machine, values, j - 1, own, (size_t)sizes[i]) +
                              weigh(machine, values, i, other, (size_t)sizes[j]) +
                              machine->rho.items[pair];
            votes[decision > 0 ? i : j]++;
            scores[pair] = decision;
            if (machine->slopes.count) {
                wins[i * classes + j] = chance_of(machine, pair, decision);
                wins[j * classes + i] = 1 - wins[i * classes + j];
            }
        }
    }
    cpu_move(scoring->chosen, row, &scoring->labels, cpu_top_score(votes, classes), 1);
    if (machine->slopes.count) {
        cpu_couple(wins, classes, votes, scores);
    } else if (classes == 2) {
        scores[1] = scores[0];
        scores[0] = -scores[1];
    }
    cpu_store_scores(scoring, row, scores);
}

static void regress_row(const Machine *machine, size_t row, double sum) {
    double score = sum + machine->rho.items[0];
    if (machine->gives_sign)
        score = score > 0 ? 1 : -1;
    cpu_store_scores(&machine->scoring, row, &score);
}

static void score_rows(const void *context, size_t from, size_t to) {
    const Machine *machine = context;
    float *values = machine->floats + cpu_thread_place() * machine->float_count;
    for (size_t row = from; row < to; row++) {
        apply_kernel(machine, row, values);
        if (machine->scoring.chosen)
            classify_row(machine, row, values,
                         machine->doubles + cpu_thread_place() * machine->double_count);
        else
            regress_row(machine, row, weigh(machine, values, 0, 0, machine->vectors));
    }
}

static bool lay_out_vectors(Job *job, Machine *machine) {
    Floats given = node_floats(job->node, "support_vectors");
    size_t features = machine->samples.features, count = 0;
    REQUIRE(job, checked_multiply(machine->vectors, features, &count) && count == given.count,
            "the support vectors do not match the features");
    if (!job->memo) {
        float *panels = job->memo =
            cpu_lasting(job, cpu_parts(machine->vectors, PANEL) * features, PANEL * sizeof *panels);
        for (size_t i = 0; panels && i < machine->vectors; i++)
            for (size_t k = 0; k < features; k++)
                panels[(i / PANEL * features + k) * PANEL + i % PANEL] =
                    given.items[i * features + k];
    }
    return (machine->panels = job->memo) != NULL;
}

static bool run_with_vectors(Job *job, Machine *machine) {
    Threads *threads = job->context->threads;
    Floats settings = node_floats(job->node, "kernel_params");
    REQUIRE(job, !settings.count || settings.count == 3, "kernel_params must have three numbers");
    if (settings.count) {
        machine->gamma = settings.items[0];
        machine->shift = settings.items[1];
        machine->degree = settings.items[2];
    }
    const Tensor *x = job_converted(job, job_input(job, 0), TYPE_FLOAT32);
    if (!x || !job_choice(job, "kernel_type", "LINEAR POLY RBF SIGMOID", &machine->kernel) ||
        !lay_out_vectors(job, machine))
        return false;
    size_t classes = machine->scoring.labels.count;
    double cost = (double)machine->vectors * (double)(machine->samples.features + classes + 4) +
                  30 * (double)(classes * classes);
    machine->x = x->data;
    machine->float_count = 2 * cpu_parts(machine->vectors, PANEL) * PANEL;
    machine->double_count = classes + 2 * classes * classes;
    if (!(machine->floats =
              job_buffer(job, machine->float_count, cpu_threads_count(threads) * sizeof(float))) ||
        !(machine->doubles = job_buffer(job, machine->double_count,
                                        cpu_threads_count(threads) * sizeof(double))) ||
        !job_spend(job, cost * (double)machine->samples.rows))
        return false;
    cpu_parallel(threads, machine->samples.rows, cost / 2, score_rows, machine);
    return true;
}

static bool run_without_vectors(Job *job, const Machine *machine) {
    size_t lines = machine->scoring.count;
    const float *sums = cpu_linear_scores(job, machine->samples, lines);
    double *scores = sums ? job_buffer(job, lines, sizeof *scores) : NULL;
    for (size_t row = 0; scores && row < machine->samples.rows; row++) {
        for (size_t i = 0; i < lines; i++)
            scores[i] = (double)sums[row * lines + i] + machine->rho.items[0];
        if (machine->scoring.chosen)
            cpu_store_row(&machine->scoring, row, scores);
        else
            regress_row(machine, row, sums[row]);
    }
    return scores != NULL;
}

static bool count_pairs(Job *job, Machine *machine) {
    size_t classes = machine->scoring.labels.count, pairs = classes * (classes - 1) / 2;
    FOR_EACH (size, machine->class_sizes) {
        REQUIRE(job, (size_t)*size <= machine->coefficients.count,
                "vectors_per_class is out of range");
        machine->vectors += (size_t)*size;
    }
    if (!machine->vectors)
        return true;
    REQUIRE(job,
            machine->class_sizes.count == classes && machine->rho.count == pairs &&
                machine->coefficients.count == (classes - 1) * machine->vectors &&
                machine->slopes.count == machine->offsets.count &&
                (!machine->slopes.count || machine->slopes.count == pairs),
            "the lists do not match the classes");
    if (!machine->slopes.count && classes > 2)
        machine->scoring.count = pairs;
    return true;
}

static bool run_machine(Job *job) {
    const Node *node = job->node;
    Machine machine = {.vector = job->context->vector,
                       .vectors = (size_t)job_int(job, "n_supports"),
                       .class_sizes = node_ints(node, "vectors_per_class"),
                       .coefficients = node_floats(node, "coefficients"),
                       .rho = node_floats(node, "rho"),
                       .slopes = node_floats(node, "prob_a"),
                       .offsets = node_floats(node, "prob_b"),
                       .gives_sign = job_int(job, "one_class")};
    Scoring *scoring = &machine.scoring;
    REQUIRE(job, machine.rho.count, "it has no rho");
    if (!cpu_samples(job, job_input(job, 0), &machine.samples) ||
        !cpu_scoring_begin(job, scoring) || (scoring->labels.count && !count_pairs(job, &machine)))
        return false;
    if (!scoring->labels.count) {
        REQUIRE(job, !machine.vectors || machine.vectors == machine.coefficients.count,
                "there must be one coefficient for each support vector");
        scoring->count = 1;
    }
    return cpu_scoring_outputs(job, machine.samples.rows, TYPE_FLOAT32, scoring) &&
           (machine.vectors ? run_with_vectors(job, &machine) : run_without_vectors(job, &machine));
}

const CpuOperator CPU_SVM_OPERATORS[] = {
    {"SVMClassifier", run_machine},
    {"SVMRegressor", run_machine},
    {0},
};
