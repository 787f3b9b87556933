// The `cuda` and `cuda-emu` backends, which differ only in their device.
#include "backends/cpu/cpu.h"
#include "backends/cpu/loading.h"
#include "backends/cuda/graph.h"
#include "backends/cuda/operators/operators.h"
#include "model/onnx_file.h"
#include "support/text.h"

#include <math.h>

static const char FUSION[] = "fusion", KEYS[] = "pool allocate tiles";

// Few cases are large enough to get large tiles by their size.
static const char LARGE_TILES[] = "tiles=large";

static void run_all(Gpu *gpu, const Graph *graph, const Request *request, Reply *reply) {
    Context *context = gpu->context;
    Arena *arena = gpu->model_arena;
    CudaRunner *runner = cuda_runner_create(gpu, graph);
    FOR_EACH (feeds, request->runs) {
        context->status = STATUS_OK;
        Run run = feeds_check(arena, graph, *feeds, &context->error)
                      ? cuda_run_graph(runner, *feeds)
                      : (Run){STATUS_ERROR, arena_string(arena, context->error.message)};
        LIST_PUSH(arena, reply->runs, run);
        cpu_pool_reclaim(&context->pool);
        arena_reset(gpu->arena);
    }
    gpu_release_before(gpu, SIZE_MAX);
    cpu_pool_empty(&context->pool);
}

static void serve(void *state, Arena *arena, const Request *request, Reply *reply) {
    Model model;
    Graph graph;
    Gpu gpu = *(const Gpu *)state;
    Context context = {.pool = {MAX_CASE_BYTES},
                       .arena = gpu.arena,
                       .run_arena = gpu.arena,
                       .work_left = INFINITY};
    reply->status = model_parse(arena, request->model, request->folder, &model, &context.error)
                        ? cpu_load(arena, &model, &graph, &context.error)
                        : STATUS_ERROR;
    for (size_t i = 0; !reply->status && i < graph.nodes.count; i++)
        if (!cuda_operator_named(graph.nodes.items[i].op) &&
            !FAIL(&context.error, "operator %s is not supported", graph.nodes.items[i].op))
            reply->status = STATUS_UNSUPPORTED;
    if (reply->status) {
        reply->message = arena_string(arena, context.error.message);
        return;
    }
    gpu.context = &context;
    gpu.model_arena = arena;
    gpu.fuses = request->level > LEVEL_NONE && !names_contain(request->disabled, FUSION);
    gpu.keeps = request->runs.count > 1;
    if (gpu.tiles == TILES_BY_SIZE && names_contain(request->options, LARGE_TILES))
        gpu.tiles = TILES_LARGE;
    run_all(&gpu, &graph, request, reply);
    if (gpu.has_fused && request->wants_fired)
        names_add_once(arena, &reply->fired, FUSION);
}

// The place of an option's value among the words, of which the first is the default.
static bool choose(Arena *arena, Options options, const char *key, const char *words,
                   size_t *choice, Error *error) {
    const char *value = options_find(options, key);
    Names known = names_split(arena, words, " ");
    for (*choice = 0; *choice < known.count; ++*choice)
        if (!value || string_equal(value, known.items[*choice]))
            return true;
    return fail_unknown(error, "value", value, known) || FAIL_IN(error, "%s", key);
}

static bool open_on(const Device *device, Arena *arena, Options options, void **state,
                    Capabilities *capabilities, Error *error) {
    // It is reachable from here for as long as the worker lasts.
    static Gpu gpu;
    const char *pool = options_find(options, "pool");
    uint64_t pool_bytes = (uint64_t)1 << 30;
    size_t apart = 0, tiles = 0;
    if (pool && !parse_size(pool, &pool_bytes, error))
        return FAIL_IN(error, "pool");
    if (!choose(arena, options, "allocate", "pool each", &apart, error) ||
        !choose(arena, options, "tiles", "auto small large", &tiles, error))
        return false;
    gpu = (Gpu){.device = device,
                .pool_bytes = GREATER(pool_bytes, 1 << 20),
                .tiles = (TileChoice)tiles,
                .arena = arena_create(MAX_CASE_BYTES)};
    const char *problem = device->open(&gpu.chip);
    if (problem || (!apart && (problem = device->allocate(&gpu.pool, gpu.pool_bytes))))
        return FAIL(error, "%s", problem);
    *state = &gpu;
    capabilities->version = gpu.chip.name;
    LIST_PUSH(arena, capabilities->variations, LARGE_TILES);
    Names all = schema_operator_names(arena);
    FOR_EACH (op, all)
        if (cuda_operator_named(*op))
            LIST_PUSH(arena, capabilities->operators, *op);
    LIST_PUSH(arena, capabilities->passes, (Pass){FUSION});
    capabilities->newest_opset = CPU_NEWEST_OPSET;
    capabilities->types &= ~TYPES(STRING);
    capabilities->reads_files = true;
    capabilities->cannot_fork = !device->emulated;
    return true;
}

static bool open_gpu(Arena *arena, Options options, void **state, Capabilities *capabilities,
                     Error *error) {
#ifdef WITH_CUDA
    return open_on(cuda_gpu(), arena, options, state, capabilities, error);
#else
    return FAIL(error, "this harness was built without the CUDA Toolkit; -b cuda-emu needs none");
#endif
}

static bool open_emulator(Arena *arena, Options options, void **state, Capabilities *capabilities,
                          Error *error) {
    return open_on(cuda_emulator(), arena, options, state, capabilities, error);
}

const Engine CUDA_ENGINE = {"cuda", KEYS, open_gpu, serve};
const Engine CUDA_EMU_ENGINE = {"cuda-emu", KEYS, open_emulator, serve};
