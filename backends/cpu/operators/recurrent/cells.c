// RNN, GRU and LSTM, in float64. Each member of the batch runs by itself, in each direction.
#include "backends/cpu/operators/math/activation.h"
#include "backends/cpu/operators/math/elementwise.h"

#include <math.h>
#include <strings.h>

enum { INPUT, WEIGHTS, RECURRENCE, BIAS, LENGTHS, FIRST_HIDDEN, FIRST_CELL, PEEPHOLES, INPUTS };
enum { FORWARD, REVERSE, BIDIRECTIONAL };
enum { MOST_ACTIVATIONS = 3 };

typedef struct {
    const char *name;
    double (*apply)(double x, double alpha, double beta);
    int settings; // how many of alpha and beta it takes
    double alpha, beta;
} Activation;

static double relu(double x, double alpha, double beta) { return cpu_greatest(x, 0); }
static double plain_tanh(double x, double alpha, double beta) { return tanh(x); }
static double sigmoid(double x, double alpha, double beta) { return cpu_sigmoid(x); }
static double affine(double x, double alpha, double beta) { return alpha * x + beta; }
static double leaky(double x, double alpha, double beta) { return x >= 0 ? x : alpha * x; }
static double thresholded(double x, double alpha, double beta) { return x >= alpha ? x : 0; }
static double scaled_tanh(double x, double alpha, double beta) { return alpha * tanh(beta * x); }
static double hard_sigmoid(double x, double alpha, double beta) {
    return cpu_least(cpu_greatest(alpha * x + beta, 0), 1);
}
static double elu(double x, double alpha, double beta) { return x >= 0 ? x : alpha * expm1(x); }
static double softsign(double x, double alpha, double beta) { return x / (1 + fabs(x)); }
static double softplus(double x, double alpha, double beta) { return cpu_softplus(x); }

static const Activation ACTIVATIONS[] = {
    {"Relu", relu},
    {"Tanh", plain_tanh},
    {"Sigmoid", sigmoid},
    {"Affine", affine, 2, 1, 0},
    {"LeakyRelu", leaky, 1, 0.01F},
    {"ThresholdedRelu", thresholded, 1, 1},
    {"ScaledTanh", scaled_tanh, 2, 1, 1},
    {"HardSigmoid", hard_sigmoid, 2, 0.2F, 0.5},
    {"Elu", elu, 1, 1},
    {"Softsign", softsign},
    {"Softplus", softplus},
};

typedef struct Layer Layer;

// One member in one direction. A step reads `hidden`, and writes `next`.
typedef struct {
    const Layer *layer;
    size_t direction;
    const double *x;
    double *hidden, *cell, *next, *spare;
} Sweep;

typedef struct {
    size_t gates;
    void (*step)(const Sweep *sweep);
    const char *activations[MOST_ACTIVATIONS + 1];
} Cell;

struct Layer {
    const Cell *cell;
    size_t steps, members, features, size, directions;
    int direction;
    bool members_first, resets_late, coupled;
    double clip;
    Activation activations[2][MOST_ACTIVATIONS];
    const double *inputs[INPUTS]; // NULL where omitted
    Tensor *outputs[3];
    double *scratch; // the vectors of a sweep for each thread
};

static double dot(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

// A gate's row of W or R times a vector, plus the bias of that row.
static double project(const Sweep *sweep, int matrix, size_t gate, size_t unit,
                      const double *vector) {
    const Layer *layer = sweep->layer;
    size_t rows = layer->cell->gates * layer->size, row = gate * layer->size + unit;
    size_t length = matrix == WEIGHTS ? layer->features : layer->size;
    const double *bias = layer->inputs[BIAS];
    return dot(layer->inputs[matrix] + (sweep->direction * rows + row) * length, vector, length) +
           (bias ? bias[(2 * sweep->direction + (matrix == RECURRENCE)) * rows + row] : 0);
}

static double drive(const Sweep *sweep, size_t gate, size_t unit) {
    return project(sweep, WEIGHTS, gate, unit, sweep->x) +
           project(sweep, RECURRENCE, gate, unit, sweep->hidden);
}

static double activate(const Sweep *sweep, size_t which, double x) {
    const Activation *activation = &sweep->layer->activations[sweep->direction][which];
    double clip = sweep->layer->clip;
    return activation->apply(cpu_least(cpu_greatest(x, -clip), clip), activation->alpha,
                             activation->beta);
}

static void step_rnn(const Sweep *sweep) {
    for (size_t unit = 0; unit < sweep->layer->size; unit++)
        sweep->next[unit] = activate(sweep, 0, drive(sweep, 0, unit));
}

static void step_gru(const Sweep *sweep) {
    enum { UPDATE, RESET, CANDIDATE };
    bool late = sweep->layer->resets_late;
    for (size_t unit = 0; unit < sweep->layer->size; unit++)
        sweep->spare[unit] =
            activate(sweep, 0, drive(sweep, RESET, unit)) * (late ? 1 : sweep->hidden[unit]);
    for (size_t unit = 0; unit < sweep->layer->size; unit++) {
        double recalled =
            late ? sweep->spare[unit] * project(sweep, RECURRENCE, CANDIDATE, unit, sweep->hidden)
                 : project(sweep, RECURRENCE, CANDIDATE, unit, sweep->spare);
        double candidate =
            activate(sweep, 1, project(sweep, WEIGHTS, CANDIDATE, unit, sweep->x) + recalled);
        double kept = activate(sweep, 0, drive(sweep, UPDATE, unit));
        sweep->next[unit] = (1 - kept) * candidate + kept * sweep->hidden[unit];
    }
}

static double peeping_gate(const Sweep *sweep, size_t gate, size_t unit) {
    const double *peepholes = sweep->layer->inputs[PEEPHOLES];
    size_t at = (3 * sweep->direction + gate) * sweep->layer->size + unit;
    return activate(sweep, 0,
                    drive(sweep, gate, unit) + (peepholes ? peepholes[at] * sweep->cell[unit] : 0));
}

static void step_lstm(const Sweep *sweep) {
    enum { ADMIT, EMIT, FORGET, CANDIDATE };
    for (size_t unit = 0; unit < sweep->layer->size; unit++) {
        double admitted = peeping_gate(sweep, ADMIT, unit);
        double kept = sweep->layer->coupled ? 1 - admitted : peeping_gate(sweep, FORGET, unit);
        sweep->cell[unit] =
            kept * sweep->cell[unit] + admitted * activate(sweep, 1, drive(sweep, CANDIDATE, unit));
        sweep->next[unit] = peeping_gate(sweep, EMIT, unit) * activate(sweep, 2, sweep->cell[unit]);
    }
}

static void store(Tensor *tensor, size_t row, const double *values, size_t count) {
    for (size_t i = 0; tensor && i < count; i++)
        cpu_set_real(tensor, row * count + i, values[i]);
}

static void run_sweep(const Layer *layer, size_t member, size_t direction) {
    size_t size = layer->size;
    double *vectors = layer->scratch + cpu_thread_place() * 4 * size;
    Sweep sweep = {
        layer, direction, NULL, vectors, vectors + size, vectors + 2 * size, vectors + 3 * size};
    size_t state = layer->members_first ? member * layer->directions + direction
                                        : direction * layer->members + member;
    for (size_t i = 0; i < size; i++) {
        sweep.hidden[i] =
            layer->inputs[FIRST_HIDDEN] ? layer->inputs[FIRST_HIDDEN][state * size + i] : 0;
        sweep.cell[i] = layer->inputs[FIRST_CELL] ? layer->inputs[FIRST_CELL][state * size + i] : 0;
    }
    size_t length = layer->inputs[LENGTHS] ? (size_t)layer->inputs[LENGTHS][member] : layer->steps;
    for (size_t done = 0; done < length; done++) {
        size_t time = direction || layer->direction == REVERSE ? length - 1 - done : done;
        size_t row =
            layer->members_first ? member * layer->steps + time : time * layer->members + member;
        sweep.x = layer->inputs[INPUT] + row * layer->features;
        layer->cell->step(&sweep);
        memcpy(sweep.hidden, sweep.next, size * sizeof *sweep.next);
        store(layer->outputs[0],
              layer->members_first ? row * layer->directions + direction
                                   : time * layer->directions * layer->members + state,
              sweep.hidden, size);
    }
    store(layer->outputs[1], state, sweep.hidden, size);
    store(layer->outputs[2], state, sweep.cell, size);
}

static void run_sweeps(const void *context, size_t from, size_t to) {
    const Layer *layer = context;
    for (size_t item = from; item < to; item++)
        run_sweep(layer, item / layer->directions, item % layer->directions);
}

static const Activation *activation_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(ACTIVATIONS); i++)
        if (strcasecmp(ACTIVATIONS[i].name, name) == 0)
            return &ACTIVATIONS[i];
    return NULL;
}

static bool find_activations(Job *job, Layer *layer) {
    Texts names = node_strings(job->node, "activations");
    Floats alphas = node_floats(job->node, "activation_alpha"),
           betas = node_floats(job->node, "activation_beta");
    size_t each = 0, next_alpha = 0, next_beta = 0;
    while (layer->cell->activations[each])
        each++;
    REQUIRE(job, !names.count || names.count >= each * layer->directions,
            "there are too few activations");
    for (size_t i = 0; i < each * layer->directions; i++) {
        const char *name =
            names.count ? (const char *)names.items[i].data : layer->cell->activations[i % each];
        const Activation *known = activation_named(name);
        if (!known)
            return JOB_DECLINE(job, "the activation '%s' is not supported", name);
        Activation *activation =
            memcpy(&layer->activations[i / each][i % each], known, sizeof *known);
        if (known->settings > 0 && next_alpha < alphas.count)
            activation->alpha = alphas.items[next_alpha++];
        if (known->settings > 1 && next_beta < betas.count)
            activation->beta = betas.items[next_beta++];
    }
    return true;
}

static Shape state_shape(const Layer *layer) {
    return layer->members_first ? SHAPE(layer->members, layer->directions, layer->size)
                                : SHAPE(layer->directions, layer->members, layer->size);
}

static bool find_sizes(Job *job, Layer *layer) {
    const Shape *x = &job_input(job, INPUT)->shape,
                *recurrence = &job_input(job, RECURRENCE)->shape;
    REQUIRE(job, x->rank == 3 && recurrence->rank == 3, "the rank must be 3");
    layer->steps = (size_t)x->dims[layer->members_first];
    layer->members = (size_t)x->dims[!layer->members_first];
    layer->features = (size_t)x->dims[2];
    layer->size = (size_t)recurrence->dims[2];
    layer->directions = layer->direction == BIDIRECTIONAL ? 2 : 1;
    REQUIRE(job, !job_has(job, "hidden_size") || job_int(job, "hidden_size") == recurrence->dims[2],
            "hidden_size does not match R");
    size_t rows = layer->cell->gates * layer->size;
    const Shape wanted[INPUTS] = {
        [INPUT] = *x,
        [WEIGHTS] = SHAPE(layer->directions, rows, layer->features),
        [RECURRENCE] = SHAPE(layer->directions, rows, layer->size),
        [BIAS] = SHAPE(layer->directions, 2 * rows),
        [LENGTHS] = SHAPE(layer->members),
        [FIRST_HIDDEN] = state_shape(layer),
        [FIRST_CELL] = state_shape(layer),
        [PEEPHOLES] = SHAPE(layer->directions, 3 * layer->size),
    };
    for (size_t i = 0; i < INPUTS; i++)
        REQUIRE(job, !job_input(job, i) || shape_equal(&job_input(job, i)->shape, &wanted[i]),
                "'%s' has the wrong shape", schema_input(job->node->schema, i)->name);
    return true;
}

// Zeroed, since Y has no value past a member's length.
static bool give_outputs(Job *job, Layer *layer) {
    Shape all = layer->members_first
                    ? SHAPE(layer->members, layer->steps, layer->directions, layer->size)
                    : SHAPE(layer->steps, layer->directions, layer->members, layer->size);
    Shape last = state_shape(layer);
    for (size_t i = 0; i < job->node->outputs.count; i++) {
        Tensor *y = layer->outputs[i] =
            job_output(job, i, job_input(job, INPUT)->type, i ? &last : &all);
        if (!y)
            return false;
        memset(y->data, 0, y->count * type_size(y->type));
    }
    return true;
}

static bool widen_inputs(Job *job, Layer *layer) {
    for (size_t i = 0; i < INPUTS; i++) {
        const Tensor *wide = job_converted(job, job_input(job, i), TYPE_FLOAT64);
        if (job_input(job, i) && !wide)
            return false;
        layer->inputs[i] = wide ? wide->data : NULL;
    }
    const double *lengths = layer->inputs[LENGTHS];
    for (size_t i = 0; lengths && i < layer->members; i++)
        REQUIRE(job, lengths[i] >= 0 && lengths[i] <= (double)layer->steps,
                "a sequence length is out of range");
    return true;
}

static bool recur(Job *job) {
    Layer layer = {.cell = job->row->detail,
                   .members_first = job_int(job, "layout"),
                   .resets_late = job_int(job, "linear_before_reset"),
                   .coupled = job_int(job, "input_forget"),
                   .clip = job_has(job, "clip") ? node_float(job->node, "clip") : INFINITY};
    if (!job_choice(job, "direction", "forward reverse bidirectional", &layer.direction) ||
        !find_sizes(job, &layer) || !find_activations(job, &layer) || !give_outputs(job, &layer))
        return false;
    if (!layer.size || !layer.members || !job->node->outputs.count)
        return true;
    Threads *threads = job->context->threads;
    double cost = (double)layer.steps * (double)(layer.cell->gates * layer.size) *
                  ((double)layer.features + (double)layer.size + 30);
    layer.scratch = job_buffer(job, layer.size, 4 * cpu_threads_count(threads) * sizeof(double));
    if (!layer.scratch || !widen_inputs(job, &layer) ||
        !job_spend(job, cost * (double)(layer.members * layer.directions)))
        return false;
    cpu_parallel(threads, layer.members * layer.directions, cost, run_sweeps, &layer);
    return true;
}

const CpuOperator CPU_CELLS_OPERATORS[] = {
    {"RNN", recur, &(const Cell){1, step_rnn, {"Tanh"}}},
    {"GRU", recur, &(const Cell){3, step_gru, {"Sigmoid", "Tanh"}}},
    {"LSTM", recur, &(const Cell){4, step_lstm, {"Sigmoid", "Tanh", "Tanh"}}},
    {0},
};
