// The `openvino` backend: OpenVINO's CPU plugin, through dlopen. Its telemetry is a Python package
// of its own, which the C library never loads.
#include "backends/openvino/api.h"
#include "backends/refusals.h"
#include "backends/wheels.h"
#include "model/onnx_file.h"
#include "support/checked.h"

#include <dlfcn.h>
#include <glib.h>

#include <string.h>

extern const EmbeddedFile OPENVINO_KNOWLEDGE[];

// By OpenVINO's number for each.
static const ElementType TYPE_OF_CODE[] = {[1] = TYPE_BOOL,   TYPE_BFLOAT16,
                                           TYPE_FLOAT16,      TYPE_FLOAT32,
                                           TYPE_FLOAT64,      TYPE_INT4,
                                           TYPE_INT8,         TYPE_INT16,
                                           TYPE_INT32,        TYPE_INT64,
                                           [14] = TYPE_UINT4, [16] = TYPE_UINT8,
                                           TYPE_UINT16,       TYPE_UINT32,
                                           TYPE_UINT64,       [21] = TYPE_FLOAT8E4M3FN,
                                           TYPE_FLOAT8E5M2,   [24] = TYPE_FLOAT4E2M1,
                                           TYPE_FLOAT8E8M0};
enum { OLDEST_YEAR = 2026, OV_NOT_IMPLEMENTED = -2, OV_INVALID_PARAMETER = -14 };

typedef struct {
    OvApi api;
    OvCore *core;
    Names refusals;
    Arena *arena; // of the request being served
    Run failure;
} OpenVino;

static bool succeeded(OpenVino *runtime, int code) {
    if (!code)
        return true;
    const char *words = runtime->api.get_last_err_msg();
    const char *message = words ? g_strstrip(arena_string(runtime->arena, words))
                                : arena_format(runtime->arena, "error %d", code);
    runtime->api.free(words);
    runtime->failure =
        (Run){code == OV_NOT_IMPLEMENTED ? STATUS_UNSUPPORTED
                                         : status_of_message(runtime->refusals, message),
              message};
    return false;
}
#define OV(runtime, entry, ...) succeeded(runtime, (runtime)->api.entry(__VA_ARGS__))

static bool decline(OpenVino *runtime, const char *message) {
    runtime->failure = (Run){STATUS_UNSUPPORTED, message};
    return false;
}

static bool set_input(OpenVino *runtime, OvRequest *request, const NamedValue *feed) {
    const Tensor *tensor = feed->value.tensor;
    size_t code = 1;
    while (tensor && code < COUNT_OF(TYPE_OF_CODE) && TYPE_OF_CODE[code] != tensor->type)
        code++;
    if (!tensor || code == COUNT_OF(TYPE_OF_CODE))
        return decline(runtime, "an input's type has no number in the C API");
    Shape shape = tensor->shape;
    Bytes packed = tensor_pack(runtime->arena, tensor);
    OvTensor *made = NULL;
    void *data = NULL;
    bool set = OV(runtime, tensor_create, (int)code, (OvShape){shape.rank, shape.dims}, &made) &&
               (!packed.size || OV(runtime, tensor_data, made, &data));
    if (data)
        memcpy(data, packed.data, packed.size);
    // An input that no node needs is gone from the compiled model.
    set = set && (OV(runtime, infer_request_set_tensor, request, feed->name, made) ||
                  strstr(runtime->failure.message, "Port for tensor name"));
    runtime->api.tensor_free(made);
    return set;
}

static bool read_tensor(OpenVino *runtime, const OvTensor *source, Values *outputs) {
    int code = 0;
    OvShape dims = {0};
    if (!OV(runtime, tensor_get_element_type, source, &code))
        return false;
    // The C API has no shape of rank 0.
    int shape_code = runtime->api.tensor_get_shape(source, &dims);
    if (shape_code != OV_INVALID_PARAMETER && !succeeded(runtime, shape_code))
        return false;
    Shape shape = {(int)LESSER(dims.rank, MAX_RANK)};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = dims.dims[axis];
    ElementType type = (size_t)code < COUNT_OF(TYPE_OF_CODE) && dims.rank <= MAX_RANK
                           ? TYPE_OF_CODE[code]
                           : TYPE_UNDEFINED;
    runtime->api.shape_free(&dims);
    Tensor *tensor = type ? tensor_create(runtime->arena, type, &shape) : NULL;
    void *data = NULL;
    if (!tensor)
        return decline(runtime, "an output's type or size is beyond the harness");
    if (tensor->count && !OV(runtime, tensor_data, source, &data))
        return false;
    if (data)
        tensor_unpack(tensor, data);
    LIST_PUSH(runtime->arena, *outputs, value_of_tensor(tensor));
    return true;
}

static Run run_feeds(OpenVino *runtime, const OvCompiled *compiled, const Graph *graph,
                     Feeds feeds) {
    OvRequest *request = NULL;
    Run run = {STATUS_OK};
    bool going = OV(runtime, compiled_model_create_infer_request, compiled, &request);
    FOR_EACH (feed, feeds)
        going =
            going && (graph_initializer(graph, feed->name)
                          ? decline(runtime, "it takes an input with an initializer for a constant")
                          : set_input(runtime, request, feed));
    going = going && OV(runtime, infer_request_infer, request);
    for (size_t i = 0; going && i < graph->outputs.count; i++) {
        OvTensor *output = NULL;
        going = OV(runtime, infer_request_get_output_tensor_by_index, request, i, &output) &&
                read_tensor(runtime, output, &run.outputs);
        runtime->api.tensor_free(output);
    }
    runtime->api.infer_request_free(request);
    return going ? run : runtime->failure;
}

static bool has_only_tensors(const Graph *graph) {
    bool tensors = graph;
    for (int side = 0; graph && side < 2; side++) {
        ValueInfos infos = side ? graph->outputs : graph->inputs;
        FOR_EACH (info, infos)
            tensors &= !info->type || info->type->kind == VALUE_TENSOR;
    }
    return tensors;
}

static void serve_openvino(void *state, Arena *arena, const Request *request, Reply *reply) {
    OpenVino *runtime = state;
    runtime->arena = arena;
    poison_fresh_memory(request);
    const Graph *graph = model_peek(arena, request->model);
    OvModel *model = NULL;
    OvCompiled *compiled = NULL;
    bool read =
        (has_only_tensors(graph) || decline(runtime, "the C API takes and gives only tensors")) &&
        OV(runtime, core_read_model_from_memory_buffer, runtime->core, request->model.data,
           request->model.size, NULL, &model);
    // By default it computes in bfloat16 where the processor can, and quantizes activations.
    if (read && (!request->runs.count ||
                 OV(runtime, core_compile_model, runtime->core, model, "CPU", 8, &compiled,
                    "INFERENCE_PRECISION_HINT", "f32", "EXECUTION_MODE_HINT", "ACCURACY",
                    "INFERENCE_NUM_THREADS", "1", "ENABLE_CPU_PINNING", "NO"))) {
        FOR_EACH (feeds, request->runs)
            LIST_PUSH(arena, reply->runs, run_feeds(runtime, compiled, graph, *feeds));
    } else {
        const char *message = runtime->failure.message;
        *reply = (Reply){runtime->failure.status, message,
                         !has_only_tensors(graph) || strstr(message, "No conversion rule")};
    }
    runtime->api.compiled_model_free(compiled);
    runtime->api.model_free(model);
}

static bool open_library(OpenVino *runtime, const char *path, Error *error) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
#define OV_BIND(Result, name, ...)                                      \
    if (!library || !(runtime->api.name = dlsym(library, "ov_" #name))) \
        return FAIL(error, "%s", dlerror());
    OV_ENTRIES(OV_BIND)
    return true;
}

static bool open_openvino(Arena *arena, Options options, void **state, Capabilities *capabilities,
                          Error *error) {
    const char *path = options_find(options, "lib"), *wanted = options_find(options, "version");
    OpenVino *runtime = *state = NEW(arena, OpenVino);
    runtime->arena = arena;
    Yaml knowledge;
    OvVersion version;
    Error not_installed;

    bool opened = path || wheel_find(arena, &OPENVINO_WHEEL, wanted, &path, error)
                      ? open_library(runtime, path, error)
                      : !wanted && open_library(runtime, OPENVINO_WHEEL.library, &not_installed);
    if (!opened ||
        !knowledge_read(arena, OPENVINO_KNOWLEDGE, &knowledge, &runtime->refusals, error))
        return false;
    // Asking for the device's name loads its plugin, once for all the servers that are forked.
    const char *device = NULL;
    if (!OV(runtime, get_openvino_version, &version) || !OV(runtime, core_create, &runtime->core) ||
        !OV(runtime, core_get_property, runtime->core, "CPU", "FULL_DEVICE_NAME", &device))
        return FAIL(error, "%s", runtime->failure.message);
    capabilities->version = arena_copy(arena, version.build, strcspn(version.build, "-"));
    if (g_ascii_strtoull(version.build, NULL, 10) < OLDEST_YEAR)
        return FAIL(error, "OpenVINO %s is too old; %d.0 is the oldest that works",
                    capabilities->version, OLDEST_YEAR);
    capabilities->one_level = true;
    capabilities->narrowed = TYPES(FLOAT64) | TYPES(INT64) | TYPES(UINT64) | TYPES(UINT32);
    capabilities->types = 0;
    for (size_t code = 0; code < COUNT_OF(TYPE_OF_CODE); code++)
        capabilities->types |= type_set_of(TYPE_OF_CODE[code]) & REAL_TYPES &
                               ~(capabilities->narrowed & ~TYPES(INT64));
    return true;
}

const Engine OPENVINO_ENGINE = {"openvino", "version lib", open_openvino, serve_openvino};
