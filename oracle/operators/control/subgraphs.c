#include "oracle/operators/control/subgraphs.h"

enum {
    MOST_ROUNDS = 1 << 16,
    MOST_MEMORY = 256 << 20,
    STEPS_PER_ROUND = 64, // to set up a scope and its values
};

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

static const Allowed **attempt_graph(Call *attempt, const Graph *graph,
                                     const Allowed *const *inputs, size_t input_count) {
    if (_setjmp(attempt->escape))
        return NULL;
    return call_graph(attempt, graph, inputs, input_count);
}

const Allowed **call_graph_tentatively(Call *call, const Graph *graph, const Allowed *const *inputs,
                                       size_t input_count) {
    Evaluation *evaluation = call->evaluation;
    NodeStatus status = evaluation->status;
    Error problem = evaluation->problem;
    evaluation->status = NODE_DONE;
    Call attempt = *call;
    const Allowed **outputs = attempt_graph(&attempt, graph, inputs, input_count);
    bool done = evaluation->status == NODE_DONE;
    evaluation->status = status;
    evaluation->problem = problem;
    call->doubt = attempt.doubt;
    return done ? outputs : NULL;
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
        call_beyond(call, "it repeats for longer than the oracle follows");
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
