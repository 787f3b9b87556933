#include "oracle/operators/control/subgraphs.h"

#include "model/describe.h"
#include "oracle/interpreter.h"

enum {
    MOST_ROUNDS = 1 << 16,
    MOST_MEMORY = 256 << 20,
    MOST_INSPECTION_WORK = 100000,
    STEPS_PER_ROUND = 64, // to set up a scope and its values
};

static const Rule INVALID_DEAD_CODE = {
    "invalid-subgraph-not-run", BASIS_SILENT,
    "a subgraph that is invalid may be refused even if it never runs", .permits_error = true};
const Rule RULE_NO_ITERATIONS = {"scan-output-without-iterations", BASIS_SILENT,
                                 "a scan output has no stated shape when no iteration runs",
                                 .permits_error = true};

const Graph *call_subgraph(Call *call, const char *name, size_t extra) {
    const Graph *graph = node_attribute(call->node, name)->graph;
    REQUIRE(call, graph->outputs.count == call->output_count + extra,
            "'%s' gives %zu outputs, not %zu", name, graph->outputs.count,
            call->output_count + extra);
    return graph;
}

static void require_declared(Call *call, const ValueInfo *declared, bool fits) {
    call->evaluation->flawed |= !fits && call->evaluation->status == NODE_DONE;
    REQUIRE(call, fits, "'%s' is not the %s that its subgraph declares", declared->name,
            describe_type(call->arena, declared->type));
}

void call_check_declared_type(Call *call, const ValueInfo *declared, ElementType element) {
    const ValueType *type = declared->type;
    require_declared(call, declared, !type || !type->element || type->element == element);
}

static void check_declaration(Call *call, const ValueInfo *declared, const Allowed *value) {
    const ValueType *type = declared->type;
    if (!type || type->kind != VALUE_TENSOR || value->kind != VALUE_TENSOR)
        return;
    call_check_declared_type(call, declared, value->type);
    if (!type->has_shape || value->doubt || call->doubt)
        return;
    bool fits = type->shape.rank == value->shape.rank;
    for (int axis = 0; fits && axis < type->shape.rank; axis++)
        fits = type->shape.dims[axis] < 0 || type->shape.dims[axis] == value->shape.dims[axis];
    require_declared(call, declared, fits);
}

const Allowed **call_body(Call *call, const Graph *graph, const Allowed *const *inputs,
                          size_t input_count) {
    const Allowed **outputs = call_graph(call, graph, inputs, input_count);
    for (size_t i = 0; i < input_count; i++)
        check_declaration(call, &graph->inputs.items[i], inputs[i]);
    for (size_t i = 0; i < graph->outputs.count; i++)
        check_declaration(call, &graph->outputs.items[i], outputs[i]);
    return outputs;
}

// A failure jumps back to here, so `attempt` must be a copy of the node's call.
static const Allowed **attempt_body(Call *attempt, const Graph *graph, const Allowed *const *inputs,
                                    size_t input_count) {
    attempt->evaluation->status = NODE_DONE;
    if (_setjmp(attempt->escape))
        return NULL;
    return call_body(attempt, graph, inputs, input_count);
}

void call_inspect_body(Call *call, const Graph *graph, const Allowed *const *inputs,
                       size_t input_count) {
    Evaluation aside = *call->evaluation;
    size_t allowance = aside.work_left = LESSER(aside.work_left / 2, MOST_INSPECTION_WORK);
    aside.visits = NULL;
    aside.has_invalid_dead_code = false;
    Call attempt = *call;
    attempt.evaluation = &aside;
    attempt_body(&attempt, graph, inputs, input_count);
    call->evaluation->stale = aside.stale;
    call_spend(call, allowance - aside.work_left);
    if (aside.status == NODE_INVALID || aside.has_invalid_dead_code) {
        call->evaluation->has_invalid_dead_code = true;
        call_excuse(call, &INVALID_DEAD_CODE);
    }
}

const Allowed **call_body_tentatively(Call *call, const Graph *graph, const Allowed *const *inputs,
                                      size_t input_count) {
    Evaluation *evaluation = call->evaluation;
    NodeStatus status = evaluation->status;
    Error problem = evaluation->problem;
    bool flawed = evaluation->flawed;
    Call attempt = *call;
    const Allowed **outputs = attempt_body(&attempt, graph, inputs, input_count);
    bool done = evaluation->status == NODE_DONE;
    evaluation->status = status;
    evaluation->problem = problem;
    evaluation->past_limit &= status != NODE_DONE;
    evaluation->flawed = flawed;
    call->doubt = attempt.doubt;
    return done ? outputs : NULL;
}

void call_return(Call *call, size_t index, const Allowed *value) {
    const Schema *schema = call->node->schema;
    const TypeConstraint *admitted = &schema->constraints[schema_output(schema, index)->constraint];
    TypeSet types = value->kind == VALUE_TENSOR     ? admitted->tensors
                    : value->kind == VALUE_SEQUENCE ? admitted->sequences
                                                    : admitted->optional_tensors;
    REQUIRE(call, type_set_has(types, value->type), "output %zu cannot be %s", index,
            describe_type(call->arena, allowed_type(call->arena, value)));
    call_set_output(call, index, value);
}

ElementType call_declared_type(Call *call, const ValueInfo *output) {
    if (!output->type || output->type->kind != VALUE_TENSOR || !output->type->element)
        call_beyond(call, "its subgraph never runs, and declares no tensor type for an output");
    return output->type->element;
}

Repetition repetition_begin(const Call *call) {
    return (Repetition){.memory_at_start = arena_mark(call->arena).used};
}

void repetition_next(Call *call, Repetition *repetition) {
    if (++repetition->rounds > MOST_ROUNDS ||
        arena_mark(call->arena).used - repetition->memory_at_start > MOST_MEMORY)
        call_give_up(call, "it repeats for longer than the oracle follows");
    call_spend(call, STEPS_PER_ROUND);
}

const Allowed *call_scan_output(Call *call, AllowedList rounds, int64_t axis,
                                const ValueInfo *declared) {
    if (rounds.count)
        return call_stacked(call, rounds, axis);
    ElementType type = call_declared_type(call, declared);
    // The nominal shape is the declared one, with 0 for each length that is not known.
    Shape shape = SHAPE(0);
    if (declared->type->has_shape) {
        const Shape *entry = &declared->type->shape;
        int added = call_axis(call, axis, entry->rank + 1);
        shape.rank = 0;
        for (int k = 0; k <= entry->rank; k++)
            call_append_dim(call, &shape,
                            k == added ? 0 : GREATER(entry->dims[k - (k > added)], 0));
    }
    return call_doubted(call, call_tensor(call, type, &shape), &RULE_NO_ITERATIONS);
}
