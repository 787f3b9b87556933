// If, Loop, Scan and SequenceMap.
#include "backends/cpu/operators/tensor/slicing.h"
#include "backends/cpu/program.h"

enum { STEPS_FOR_A_TURN = 1000 };

static Program *body_of(const Job *job, const char *name) {
    return job->bodies[attributes_find(job->node->attributes, name) - job->node->attributes.items];
}

static bool read_condition(Job *job, const Slot *slot, bool *holds) {
    REQUIRE(job, slot->tensor.type == TYPE_BOOL && slot->tensor.count == 1,
            "the condition must be one bool");
    *holds = cpu_whole(&slot->tensor, 0);
    return true;
}

static bool choose_branch(Job *job) {
    bool holds = false;
    if (!read_condition(job, job->inputs[0], &holds))
        return false;
    Program *branch = body_of(job, holds ? "then_branch" : "else_branch");
    const Graph *graph = cpu_program_graph(branch);
    REQUIRE(job, !graph->inputs.count && graph->outputs.count == job->node->outputs.count,
            "the branch has the wrong number of inputs or outputs");
    return cpu_program_run(branch, NULL, job->outputs);
}

// A body that is run again and again. Its results are `skipped` of the operator's own, then the
// states, then one item for each stack.
typedef struct {
    Program *body;
    size_t skipped, states, stacks;
    Slot *arguments, *results;
    Values *items;
} Repetition;

static bool begin_repetition(Job *job, size_t arguments, Repetition *repetition) {
    Program *body = repetition->body = body_of(job, "body");
    const Graph *graph = cpu_program_graph(body);
    size_t outputs = job->node->outputs.count;
    if (graph->inputs.count != arguments || graph->outputs.count != repetition->skipped + outputs ||
        outputs < repetition->states)
        return JOB_DECLINE(job, "the body's inputs and outputs do not match the node's");
    repetition->stacks = outputs - repetition->states;
    return (repetition->arguments = job_scratch(job, arguments, sizeof(Slot))) &&
           (repetition->results = job_scratch(job, graph->outputs.count, sizeof(Slot))) &&
           (repetition->items = job_scratch(job, repetition->stacks, sizeof(Values)));
}

// `states` is where they lie among the arguments.
static bool take_turn(Job *job, const Repetition *repetition, Slot *states) {
    if (!job_spend(job, STEPS_FOR_A_TURN) ||
        !cpu_program_run(repetition->body, repetition->arguments, repetition->results))
        return false;
    const Slot *results = repetition->results + repetition->skipped;
    memcpy(states, results, repetition->states * sizeof *states);
    for (size_t i = 0; i < repetition->stacks; i++) {
        const Slot *slot = &results[repetition->states + i];
        Value item;
        REQUIRE(job, !slot->container, "a scan output must be a tensor");
        if (!job_keep(job, slot, &item))
            return false;
        LIST_PUSH(job->context->run_arena, repetition->items[i], item);
        cpu_pool_release(&job->context->pool, slot->block);
    }
    return true;
}

static int64_t listed(const Job *job, const char *name, size_t index) {
    Integers list = node_ints(job->node, name);
    return index < list.count ? list.items[index] : 0;
}

static bool end_repetition(Job *job, const Repetition *repetition, const Slot *states) {
    memcpy(job->outputs, states, repetition->states * sizeof *states);
    for (size_t i = 0; i < repetition->stacks; i++) {
        Values items = repetition->items[i];
        if (!items.count)
            return JOB_DECLINE(job, "a scan output after no turn is not supported");
        for (size_t j = 0; listed(job, "scan_output_directions", i) && j < items.count / 2; j++) {
            Value swapped = items.items[j];
            items.items[j] = items.items[items.count - 1 - j];
            items.items[items.count - 1 - j] = swapped;
        }
        if (!cpu_join(job, repetition->states + i, items, listed(job, "scan_output_axes", i), true))
            return false;
    }
    return true;
}

static bool fill_slot(Job *job, Slot *slot, ElementType type, const Shape *shape) {
    Block *block = cpu_pool_take(&job->context->pool, shape_count(shape), type_size(type));
    if (!block) {
        job_out_of_memory(job);
        return false;
    }
    *slot = (Slot){{type, .shape = *shape, shape_count(shape), block->data}, block};
    return true;
}

static bool loop(Job *job) {
    enum { TURN, CONDITION, STATES };
    static const uint8_t YES = 1;
    size_t count = GREATER(job->node->inputs.count, STATES);
    Repetition repetition = {.skipped = 1, .states = count - STATES};
    int64_t turns = INT64_MAX;
    bool conditional = job_input(job, CONDITION), goes_on = true;
    if (!begin_repetition(job, count, &repetition) || !job_integer(job, TURN, &turns) ||
        (conditional && !read_condition(job, job->inputs[CONDITION], &goes_on)))
        return false;
    Slot *arguments = repetition.arguments;
    arguments[CONDITION] = conditional ? cpu_slot_share(job->inputs[CONDITION])
                                       : (Slot){{TYPE_BOOL, .count = 1, (void *)&YES}};
    for (size_t i = STATES; i < count; i++)
        arguments[i] = cpu_slot_share(job->inputs[i]);
    for (int64_t turn = 0; turn < turns && goes_on; turn++) {
        if (!fill_slot(job, &arguments[TURN], TYPE_INT64, &SCALAR))
            return false;
        cpu_set_whole(&arguments[TURN].tensor, 0, turn);
        if (!take_turn(job, &repetition, arguments + STATES))
            return false;
        arguments[CONDITION] = repetition.results[0];
        if (conditional && !read_condition(job, &arguments[CONDITION], &goes_on))
            return false;
    }
    cpu_pool_release(&job->context->pool, arguments[CONDITION].block);
    return end_repetition(job, &repetition, arguments + STATES);
}

static bool scanned_axis(Job *job, size_t states, size_t index, int *axis) {
    return job_axis(job, listed(job, "scan_input_axes", index - states),
                    job_input(job, index)->shape.rank, axis);
}

static bool cut_item(Job *job, size_t states, size_t index, int64_t turn, Slot *slot) {
    const Tensor *x = job_input(job, index);
    int axis = 0;
    if (!scanned_axis(job, states, index, &axis))
        return false;
    Shape shape = cpu_shape_without(&x->shape, axis);
    if (!fill_slot(job, slot, x->type, &shape))
        return false;
    if (listed(job, "scan_input_directions", index - states))
        turn = x->shape.dims[axis] - 1 - turn;
    cpu_cut(x, axis, (size_t)turn, 1, &slot->tensor);
    return true;
}

static bool scan(Job *job) {
    if (job_version(job) < 9)
        return JOB_DECLINE(job, "version 8 is not supported");
    size_t count = job->node->inputs.count;
    int64_t scanned = job_int(job, "num_scan_inputs"), turns = -1;
    REQUIRE(job, scanned > 0 && (size_t)scanned <= count, "num_scan_inputs is out of range");
    Repetition repetition = {.states = count - (size_t)scanned};
    if (!begin_repetition(job, count, &repetition))
        return false;
    for (size_t i = repetition.states; i < count; i++) {
        int axis = 0;
        if (!scanned_axis(job, repetition.states, i, &axis))
            return false;
        int64_t length = job_input(job, i)->shape.dims[axis];
        REQUIRE(job, turns < 0 || turns == length, "the scan inputs differ in length");
        turns = length;
    }
    for (size_t i = 0; i < repetition.states; i++)
        repetition.arguments[i] = cpu_slot_share(job->inputs[i]);
    for (int64_t turn = 0; turn < turns; turn++) {
        for (size_t i = repetition.states; i < count; i++)
            if (!cut_item(job, repetition.states, i, turn, &repetition.arguments[i]))
                return false;
        if (!take_turn(job, &repetition, repetition.arguments))
            return false;
    }
    return end_repetition(job, &repetition, repetition.arguments);
}

static bool map_sequences(Job *job) {
    size_t count = job->node->inputs.count;
    REQUIRE(job, job->inputs[0]->container, "the first input must be a sequence");
    size_t turns = job->inputs[0]->container->items.count;
    for (size_t i = 0; i < count; i++)
        REQUIRE(job,
                job->inputs[i] &&
                    (!job->inputs[i]->container || job->inputs[i]->container->items.count == turns),
                "the sequences differ in length");
    Repetition repetition = {0};
    if (!begin_repetition(job, count, &repetition))
        return false;
    for (size_t turn = 0; turn < turns; turn++) {
        for (size_t i = 0; i < count; i++) {
            const Slot *input = job->inputs[i];
            repetition.arguments[i] = input->container
                                          ? cpu_slot_of(&input->container->items.items[turn])
                                          : cpu_slot_share(input);
        }
        if (!take_turn(job, &repetition, repetition.arguments))
            return false;
    }
    for (size_t i = 0; i < repetition.stacks; i++) {
        Values items = repetition.items[i];
        Value sequence = {VALUE_SEQUENCE, .items = {items.items, items.count, items.count}};
        job->outputs[i].container = CLONE(job->context->run_arena, &sequence);
    }
    return true;
}

const CpuOperator CPU_FLOW_OPERATORS[] = {
    {"If", choose_branch, .opaque = true},
    {"Loop", loop, .opaque = true},
    {"Scan", scan, .opaque = true},
    {"SequenceMap", map_sequences, .opaque = true},
    {0},
};
