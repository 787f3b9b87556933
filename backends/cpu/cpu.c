#include "backends/cpu/cpu.h"

#include "backends/cpu/loading.h"
#include "backends/cpu/operators/operators.h"
#include "backends/cpu/optimizer/optimizer.h"
#include "backends/cpu/program.h"
#include "backends/spec.h"
#include "model/onnx_file.h"
#include "support/text.h"

#include <glib.h>

enum { MAX_THREADS = 256 };
#define DEFAULT_MEMORY ((size_t)4 << 30)
#define DEFAULT_WORK 1e12

struct Cpu {
    CpuOptions options;
    const VectorKernels *vector;
    Threads *threads;
    Arena *run_arena;
};

// A model is optimized and compiled once for each combination of input shapes that it is given.
typedef struct {
    Context context;
    const Request *request;
    Model model;
    LIST(Program *) programs;
    Names fired;
} Session;

Cpu *cpu_create(CpuOptions options, Error *error) {
    const VectorKernels *vector = cpu_vector_kernels(options.isa, error);
    if (!vector)
        return NULL;
    options.memory = options.memory ? options.memory : DEFAULT_MEMORY;
    options.work = options.work > 0 ? options.work : DEFAULT_WORK;
    Cpu *cpu = g_new(Cpu, 1);
    *cpu = (Cpu){options, vector, cpu_threads_create(GREATER(options.threads, 1)),
                 arena_create(options.memory)};
    return cpu;
}

void cpu_destroy(Cpu *cpu) {
    if (!cpu)
        return;
    cpu_threads_destroy(cpu->threads);
    arena_destroy(cpu->run_arena);
    g_free(cpu);
}

void cpu_capabilities(Arena *arena, Capabilities *capabilities) {
    *capabilities = (Capabilities){"cpu", HARNESS_VERSION, CPU_NEWEST_OPSET, REAL_TYPES,
                                   cpu_operator_names(arena)};
    capabilities->domains = names_split(arena, "ai.onnx.ml com.microsoft", " ");
    capabilities->takes_maps = true;
    Names passes = cpu_pass_names(arena);
    FOR_EACH (name, passes)
        LIST_PUSH(arena, capabilities->passes, (Pass){*name});
}

static bool takes(const Graph *graph, Feeds feeds) {
    if (graph->inputs.count != feeds.count)
        return false;
    for (size_t i = 0; i < feeds.count; i++) {
        const ValueInfo *input = &graph->inputs.items[i];
        const Value *value = &feeds.items[i].value;
        if (!string_equal(input->name, feeds.items[i].name) ||
            (value->kind == VALUE_TENSOR) != (input->type->kind == VALUE_TENSOR))
            return false;
        if (value->kind == VALUE_TENSOR && !shape_equal(&input->type->shape, &value->tensor->shape))
            return false;
    }
    return true;
}

// An initializer that is not among the inputs is a constant.
static Program *compile_for(Session *session, ValueInfos inputs) {
    Arena *arena = session->context.arena;
    Graph *graph = CLONE(arena, &session->model.graph);
    graph->inputs = inputs;
    if (session->request->level > LEVEL_NONE)
        cpu_optimize(&session->context, graph, session->request, &session->fired);
    Program *program = cpu_program_compile(&session->context, graph);
    LIST_PUSH(arena, session->programs, program);
    return program;
}

static Program *program_for(Session *session, Feeds feeds) {
    Arena *arena = session->context.arena;
    FOR_EACH (program, session->programs)
        if (takes(cpu_program_graph(*program), feeds))
            return *program;
    ValueInfos inputs = {0};
    NameMap declared = value_infos_index(arena, session->model.graph.inputs);
    FOR_EACH (feed, feeds) {
        ValueInfo input = *(const ValueInfo *)name_map_get(&declared, feed->name);
        const Tensor *tensor = feed->value.tensor;
        if (feed->value.kind == VALUE_TENSOR)
            input.type = type_of_tensor(arena, tensor->type, &tensor->shape);
        LIST_PUSH(arena, inputs, input);
    }
    return compile_for(session, inputs);
}

static Run run_feeds(Session *session, Feeds feeds, double work) {
    Context *context = &session->context;
    Arena *arena = context->arena;
    if (!feeds_check(arena, &session->model.graph, feeds, &context->error))
        return (Run){STATUS_ERROR, arena_string(arena, context->error.message)};
    context->work_left = work;
    Program *program = program_for(session, feeds);
    size_t count = session->model.graph.outputs.count;
    Slot *slots = NEW_ARRAY(context->run_arena, Slot, GREATER(feeds.count, count));
    for (size_t i = 0; i < feeds.count; i++)
        slots[i] = cpu_slot_of(&feeds.items[i].value);
    context->work_left = work;
    if (!cpu_program_run(program, slots, slots))
        return (Run){context->status, arena_string(arena, context->error.message)};
    Run run = {STATUS_OK};
    for (size_t i = 0; i < count; i++) {
        Value value = slots[i].container ? *slots[i].container : value_of_tensor(&slots[i].tensor);
        LIST_PUSH(arena, run.outputs, value_clone(arena, &value));
    }
    return run;
}

static Bytes serialize_optimized(const Session *session) {
    Arena *arena = session->context.arena;
    Model model = session->model;
    model.graph = *cpu_program_graph(session->programs.items[0]);
    model.functions.count = model.metadata.count = 0;
    model.ir_version = GREATER(model.ir_version, 4); // before that, initializers had to be inputs
    LIST_DETACH(arena, model.opsets);
    LIST_PUSH(arena, model.opsets, (Opset){CPU_DOMAIN, 1});
    return model_serialize(arena, &model);
}

void cpu_serve(Cpu *cpu, Arena *arena, const Request *request, Reply *reply) {
    Session session = {{cpu->vector,
                        cpu->threads,
                        {cpu->options.memory},
                        arena,
                        cpu->run_arena,
                        cpu->options.work},
                       request};
    Context *context = &session.context;
    Graph graph;
    reply->status =
        model_parse(arena, request->model, request->folder, &session.model, &context->error)
            ? cpu_load(arena, &session.model, &graph, &context->error)
            : STATUS_ERROR;
    if (reply->status != STATUS_OK) {
        reply->message = arena_string(arena, context->error.message);
        return;
    }
    session.model.graph = graph;
    FOR_EACH (feeds, request->runs) {
        Run run = run_feeds(&session, *feeds, cpu->options.work);
        LIST_PUSH(arena, reply->runs, run);
        context->status = STATUS_OK;
        cpu_pool_reclaim(&context->pool);
        arena_reset(cpu->run_arena);
    }
    if (!session.programs.count)
        compile_for(&session, graph_required_inputs(arena, &graph));
    if (request->wants_fired)
        reply->fired = session.fired;
    if (request->wants_optimized)
        reply->optimized = serialize_optimized(&session);
    cpu_pool_empty(&context->pool);
}

static bool open_engine(Arena *arena, Options options, void **state, Capabilities *capabilities,
                        Error *error) {
    const char *threads_text = options_find(options, "threads");
    uint64_t threads = 1;
    if (threads_text && !parse_count(threads_text, 1, MAX_THREADS, &threads, error))
        return FAIL_IN(error, "threads");
    cpu_capabilities(arena, capabilities);
    capabilities->reads_files = true;
    *state = cpu_create((CpuOptions){options_find(options, "isa"), (int)threads}, error);
    return *state != NULL;
}

static void serve_engine(void *state, Arena *arena, const Request *request, Reply *reply) {
    cpu_serve(state, arena, request, reply);
}

const Engine CPU_ENGINE = {"cpu", "isa threads", open_engine, serve_engine};
