#include "backends/cuda/graph.h"
#include "backends/cpu/operators/operators.h"
#include "backends/cuda/operators/operators.h"
#include "support/name_map.h"

#include <assert.h>

enum { SPARE_PLACES = 10 };

typedef struct {
    const Array *array;
    const Tensor *given; // uploaded when it is first read
    size_t readers, last_reader;
} Variable;

typedef struct {
    Gpu *gpu;
    NameMap variables;
} Runner;

static Variable *variable(Runner *runner, const char *name) {
    if (!name_map_get(&runner->variables, name))
        name_map_set(&runner->variables, name, NEW(runner->gpu->arena, Variable));
    return name_map_get(&runner->variables, name);
}

static void note_read(Runner *runner, const char *name, size_t node) {
    variable(runner, name)->readers++;
    variable(runner, name)->last_reader = node;
}

// A formula waits for its one reader to extend it. With more, each would compute it again.
static void define(Runner *runner, const char *name, const Array *array) {
    Variable *defined = variable(runner, name);
    defined->array =
        runner->gpu->fuses && defined->readers == 1 ? array : array_settle(runner->gpu, array);
    array_keep_until(defined->array, defined->last_reader);
}

static const Array *array_named(Runner *runner, const char *name) {
    Variable *found = variable(runner, name);
    if (!found->array)
        define(runner, name, array_upload(runner->gpu, found->given));
    assert(found->array);
    return found->array;
}

static void read_inputs(Runner *runner, Call *call) {
    Gpu *gpu = call->gpu;
    const Node *node = call->job->node;
    for (size_t i = 0; i < node->inputs.count; i++) {
        if (!*node->inputs.items[i])
            continue;
        const Array *array = call->inputs[i] = array_named(runner, node->inputs.items[i]);
        const Tensor *elements =
            call->row->steering >> LESSER(i, 31) & 1 ? array_download(gpu, array) : NULL;
        call->job->inputs[i] =
            CLONE(gpu->arena, (&(Slot){elements ? *elements
                                                : (Tensor){array->type, .shape = array->shape,
                                                           shape_count(&array->shape)}}));
        gpu->has_fused |= array->formula.step_count > 1;
    }
}

static const Array *lower(Call *call) {
    Gpu *gpu = call->gpu;
    const Tensor *planned = &call->job->outputs[0].tensor;
    if (!call->row->lower)
        return array_upload(gpu, tensor_clone(gpu->arena, planned));
    call->type = planned->type;
    call->shape = planned->shape;
    if (!planned->type || planned->type == TYPE_STRING)
        return call_decline(call, "this use is not supported");
    // An empty tensor's other extents may be vast.
    bool has_others = call->job->node->outputs.count > 1;
    return planned->count || has_others ? call->row->lower(call)
                                        : array_create(gpu, call->type, &call->shape);
}

static void run_node(Runner *runner, const Node *node) {
    Gpu *gpu = runner->gpu;
    Arena *arena = gpu->arena;
    const CudaOperator *row = cuda_operator_named(node->op);
    Job job = {gpu->context,
               node,
               cpu_operator_of(node),
               NEW_ARRAY(arena, Slot *, node->inputs.count),
               NEW_ARRAY(arena, Slot, node->outputs.count),
               .probing = row->lower};
    Call call = {gpu, &job, row, NEW_ARRAY(arena, const Array *, node->inputs.count + SPARE_PLACES),
                 NEW_ARRAY(arena, const Array *, node->outputs.count + SPARE_PLACES)};
    read_inputs(runner, &call);
    if (!gpu_is_well(gpu) || !job_run(&job))
        return;
    call.outputs[0] = lower(&call);
    for (size_t i = 0; i < node->outputs.count && gpu_is_well(gpu); i++) {
        if (*node->outputs.items[i] && !call.outputs[i])
            job_stop(&job, STATUS_UNSUPPORTED, "output %zu is not supported", i);
        else if (*node->outputs.items[i])
            define(runner, node->outputs.items[i], call.outputs[i]);
    }
}

Run cuda_run_graph(Gpu *gpu, const Graph *graph, Feeds feeds) {
    Runner runner = {gpu, {gpu->arena}};
    FOR_EACH (initializer, graph->initializers)
        variable(&runner, initializer->name)->given = initializer->tensor;
    FOR_EACH (feed, feeds) {
        if (feed->value.kind != VALUE_TENSOR)
            return (Run){STATUS_UNSUPPORTED, "sequences and optionals are not supported"};
        variable(&runner, feed->name)->given = feed->value.tensor;
    }
    FOR_EACH (node, graph->nodes)
        FOR_EACH (name, node->inputs)
            note_read(&runner, *name, (size_t)(node - graph->nodes.items));
    FOR_EACH (output, graph->outputs)
        note_read(&runner, output->name, graph->nodes.count);
    gpu_begin(gpu);
    for (; gpu->node < graph->nodes.count && gpu_is_well(gpu); gpu->node++)
        run_node(&runner, &graph->nodes.items[gpu->node]);
    Run run = {STATUS_OK};
    for (size_t i = 0; i < graph->outputs.count && gpu_is_well(gpu); i++)
        LIST_PUSH(gpu->arena, run.outputs,
                  value_of_tensor(
                      array_download(gpu, array_named(&runner, graph->outputs.items[i].name))));
    gpu_finish(gpu);
    return gpu_is_well(gpu)
               ? run
               : (Run){gpu->context->status, arena_string(gpu->arena, gpu->context->error.message)};
}
