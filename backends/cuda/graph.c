#include "backends/cuda/graph.h"
#include "backends/cpu/operators/operators.h"
#include "backends/cuda/operators/operators.h"
#include "support/name_map.h"

#include <assert.h>

enum { SPARE_PLACES = 10 };

typedef struct {
    const Array *array;          // in this run
    Array *kept;                 // from run to run
    const Tensor *weight, *feed; // uploaded when first read; a feed comes first
    size_t readers, last_reader;
    bool fixed, fixed_shape; // the same in each run whose inputs have these shapes
} Variable;

struct CudaRunner {
    Gpu *gpu;
    const Graph *graph;
    NameMap names;
    LIST(Variable *) variables;
    ProductMemo *memos; // for each node
    Feeds last_feeds;
};

static Variable *variable(CudaRunner *runner, const char *name) {
    Variable *found = name_map_get(&runner->names, name);
    if (found)
        return found;
    found = NEW(runner->gpu->model_arena, Variable);
    name_map_set(&runner->names, name, found);
    LIST_PUSH(runner->gpu->model_arena, runner->variables, found);
    return found;
}

static void note_read(CudaRunner *runner, const char *name, size_t node) {
    variable(runner, name)->readers++;
    variable(runner, name)->last_reader = node;
}

// A formula waits for its one reader to extend it. With more, each would compute it again.
static void define(Gpu *gpu, Variable *defined, const Array *array) {
    if (defined->fixed && !defined->kept && defined->readers)
        defined->kept =
            array_keep(gpu, array, defined->weight ? UNTIL_MODEL_ENDS : UNTIL_SHAPES_CHANGE);
    defined->array = defined->kept           ? defined->kept
                     : !gpu->fuses           ? array_settle(gpu, array)
                     : defined->readers == 1 ? array
                                             : array_compute(gpu, array);
    array_keep_until(defined->array, defined->last_reader);
}

static const Array *array_of(Gpu *gpu, Variable *found) {
    if (!found->array)
        define(gpu, found, array_upload(gpu, found->feed ? found->feed : found->weight));
    assert(found->array);
    return found->array;
}

// A download waits for the device, so what is kept comes back only once.
static const Tensor *elements_of(Gpu *gpu, Variable *found) {
    const Array *array = array_of(gpu, found);
    if (array == found->kept && !array->host)
        found->kept->host =
            found->weight ? found->weight : array_download(gpu, gpu->model_arena, array);
    return array->host ? array->host : array_download(gpu, gpu->arena, array);
}

static void read_inputs(CudaRunner *runner, Call *call) {
    Gpu *gpu = call->gpu;
    const Node *node = call->job->node;
    call->fixed_shapes = true;
    for (size_t i = 0; i < node->inputs.count; i++) {
        if (!*node->inputs.items[i])
            continue;
        Variable *input = variable(runner, node->inputs.items[i]);
        uint32_t bit = 1U << LESSER(i, 31);
        const Array *array = call->inputs[i] = array_of(gpu, input);
        const Tensor *elements = call->row->steering & bit ? elements_of(gpu, input) : NULL;
        Tensor planned = {
            .type = array->type, .shape = array->shape, .count = shape_count(&array->shape)};
        call->job->inputs[i] = CLONE(gpu->arena, (&(Slot){elements ? *elements : planned}));
        call->varying |= input->fixed ? 0 : bit;
        call->fixed_shapes &= call->row->steering & bit ? input->fixed : input->fixed_shape;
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

static bool has_kept_all(CudaRunner *runner, const Node *node) {
    bool all = false;
    FOR_EACH (name, node->outputs)
        if (**name && !(all = variable(runner, *name)->kept))
            return false;
    return all;
}

static void run_node(CudaRunner *runner, const Node *node) {
    Gpu *gpu = runner->gpu;
    Arena *arena = gpu->arena;
    const CudaOperator *row = cuda_operator_named(node->op);
    Job job = {.context = gpu->context,
               .node = node,
               .row = cpu_operator_of(node),
               .inputs = NEW_ARRAY(arena, Slot *, node->inputs.count),
               .outputs = NEW_ARRAY(arena, Slot, node->outputs.count),
               .probing = row->lower};
    Call call = {.gpu = gpu,
                 .job = &job,
                 .row = row,
                 .inputs = NEW_ARRAY(arena, const Array *, node->inputs.count + SPARE_PLACES),
                 .outputs = NEW_ARRAY(arena, const Array *, node->outputs.count + SPARE_PLACES),
                 .memo = &runner->memos[gpu->node]};
    gpu_release_before(gpu, gpu->node);
    read_inputs(runner, &call);
    if (!gpu_is_well(gpu) || !job_run(&job))
        return;
    call.outputs[0] = lower(&call);
    for (size_t i = 0; i < node->outputs.count && gpu_is_well(gpu); i++) {
        if (!*node->outputs.items[i])
            continue;
        Variable *output = variable(runner, node->outputs.items[i]);
        output->fixed_shape = call.fixed_shapes;
        output->fixed = row->lower ? !call.varying : call.fixed_shapes;
        if (call.outputs[i])
            define(gpu, output, call.outputs[i]);
        else
            job_stop(&job, STATUS_UNSUPPORTED, "output %zu is not supported", i);
    }
}

CudaRunner *cuda_runner_create(Gpu *gpu, const Graph *graph) {
    CudaRunner *runner = NEW(gpu->model_arena, CudaRunner);
    *runner = (CudaRunner){.gpu = gpu,
                           .graph = graph,
                           .names = {gpu->model_arena},
                           .memos = NEW_ARRAY(gpu->model_arena, ProductMemo, graph->nodes.count)};
    FOR_EACH (initializer, graph->initializers)
        variable(runner, initializer->name)->weight = initializer->tensor;
    FOR_EACH (node, graph->nodes)
        FOR_EACH (name, node->inputs)
            note_read(runner, *name, (size_t)(node - graph->nodes.items));
    FOR_EACH (output, graph->outputs)
        note_read(runner, output->name, graph->nodes.count);
    return runner;
}

// Drops what is not to be kept for so long.
static void forget(CudaRunner *runner, size_t until) {
    gpu_release_before(runner->gpu, until);
    FOR_EACH (each, runner->variables)
        if (!(*each)->weight || until > UNTIL_MODEL_ENDS)
            (*each)->kept = NULL;
    for (size_t i = 0; i < runner->graph->nodes.count; i++)
        runner->memos[i] = (ProductMemo){0};
}

static bool have_same_shapes(Feeds these, Feeds those) {
    bool same = these.count == those.count;
    for (size_t i = 0; same && i < these.count; i++) {
        const Tensor *one = these.items[i].value.tensor, *other = those.items[i].value.tensor;
        same = string_equal(these.items[i].name, those.items[i].name) && one->type == other->type &&
               shape_equal(&one->shape, &other->shape);
    }
    return same;
}

static void take_feeds(CudaRunner *runner, Feeds feeds) {
    if (!have_same_shapes(feeds, runner->last_feeds))
        forget(runner, UNTIL_MODEL_ENDS);
    runner->last_feeds = feeds;
    FOR_EACH (each, runner->variables) {
        (*each)->array = (*each)->kept;
        (*each)->feed = NULL;
        (*each)->fixed = (*each)->fixed_shape = true;
    }
    FOR_EACH (feed, feeds) {
        Variable *fed = variable(runner, feed->name);
        fed->array = fed->kept = NULL;
        fed->feed = feed->value.tensor;
        fed->fixed = false;
    }
}

Run cuda_run_graph(CudaRunner *runner, Feeds feeds) {
    Gpu *gpu = runner->gpu;
    const Graph *graph = runner->graph;
    FOR_EACH (feed, feeds)
        if (feed->value.kind != VALUE_TENSOR)
            return (Run){STATUS_UNSUPPORTED, "sequences and optionals are not supported"};
    take_feeds(runner, feeds);
    gpu_begin(gpu);
    for (; gpu->node < graph->nodes.count && gpu_is_well(gpu); gpu->node++)
        if (!has_kept_all(runner, &graph->nodes.items[gpu->node]))
            run_node(runner, &graph->nodes.items[gpu->node]);
    Run run = {STATUS_OK};
    for (size_t i = 0; i < graph->outputs.count && gpu_is_well(gpu); i++) {
        const Array *output = array_of(gpu, variable(runner, graph->outputs.items[i].name));
        LIST_PUSH(gpu->model_arena, run.outputs,
                  value_of_tensor(array_download(gpu, gpu->model_arena, output)));
    }
    gpu_finish(gpu);
    gpu_release_before(gpu, UNTIL_SHAPES_CHANGE);
    if (gpu_is_well(gpu))
        return run;
    // What a failed run has kept may never have been written.
    forget(runner, SIZE_MAX);
    return (Run){gpu->context->status, arena_string(gpu->model_arena, gpu->context->error.message)};
}
