#include "backends/onnxruntime/provider.h"

#include "backends/blocks.h"
#include "backends/onnxruntime/cuda_libraries.h"
#include "backends/onnxruntime/vulkan.h"
#include "backends/wheels.h"
#include "support/files.h"
#include "support/text.h"
#include "support/yaml_tree.h"

#include <dlfcn.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

extern const EmbeddedFile ONNXRUNTIME_PROVIDERS[];

static bool read_choice(Arena *arena, Options options, Provider *provider, Error *error) {
    const char *name = options_find(options, "ep"), *version = options_find(options, "ep_version"),
               *fallback = options_find(options, "fallback");
    size_t kind = PROVIDER_CPU;
    if (name && strchr(name, '/')) {
        kind = PROVIDER_PLUGIN;
        // The worker changes its folder for a model with external data.
        provider->plugin = arena_adopt(arena, g_canonicalize_filename(name, NULL));
    } else if (name && !parse_word(arena, name, "provider", "cpu cuda webgpu", &kind, error)) {
        return FAIL_IN(error, "ep is a name, or a path with a '/' in it");
    }
    provider->kind = (ProviderKind)kind;
    if (version && kind != PROVIDER_WEBGPU)
        return FAIL(error, "ep_version is only for ep=webgpu");
    if (fallback && kind == PROVIDER_CPU)
        return FAIL(error, "fallback is only for another provider than the CPU's");
    return (!fallback || parse_switch(fallback, &provider->falls_back, error) ||
            FAIL_IN(error, "fallback")) &&
           (kind != PROVIDER_WEBGPU ||
            wheel_find(arena, &WEBGPU_WHEEL, version, &provider->plugin, error));
}

bool provider_choose(Runtime *runtime, Options options, const char **library, Error *error) {
    Arena *arena = runtime->arena;
    const char *version = options_find(options, "version");
    *library = options_find(options, "lib");
    if (*library && version)
        return FAIL(error, "give either lib or version");
    if (!read_choice(arena, options, &runtime->provider, error))
        return false;
    bool on_cuda = runtime->provider.kind == PROVIDER_CUDA;
    return (*library || wheel_find(arena, on_cuda ? &ONNXRUNTIME_GPU_WHEEL : &ONNXRUNTIME_WHEEL,
                                   version, library, error)) &&
           (!on_cuda || cuda_libraries_load(arena, *library, error));
}

// The kernels are in the plugin, so its code is the one to watch.
static bool load_plugin(const char *path, Error *error) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return FAIL(error, "%s", dlerror());
    void *entry = dlsym(library, "CreateEpFactories");
    return entry ? blocks_watch(entry, error)
                 : FAIL(error, "%s is no plugin provider: it has no CreateEpFactories", path);
}

static bool is_on_cpu(const Runtime *runtime, const OrtEpDevice *device) {
    return runtime->api.HardwareDevice_Type(runtime->api.EpDevice_Device(device)) == ORT_DEVICE_CPU;
}

static bool register_plugin(Runtime *runtime, Error *error) {
    Provider *provider = &runtime->provider;
    const OrtEpDevice *const *devices = NULL;
    size_t built_in = 0, count = 0;
    if (!runtime->api.GetEpDevices)
        return FAIL(error, "a plugin provider needs onnxruntime 1.24 or later");
    // Without this, the WebGPU provider offers itself only beside a GPU that onnxruntime can list.
    setenv("ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER", "1", 1);
    if (!load_plugin(provider->plugin, error))
        return false;
    if (!ORT(runtime, GetEpDevices, runtime->environment, &devices, &built_in) ||
        !ORT(runtime, RegisterExecutionProviderLibrary, runtime->environment, "plugin",
             provider->plugin) ||
        !ORT(runtime, GetEpDevices, runtime->environment, &devices, &count))
        return FAIL(error, "%s", runtime->message);
    for (size_t i = built_in; i < count; i++)
        if (!provider->device ||
            (is_on_cpu(runtime, provider->device) && !is_on_cpu(runtime, devices[i])))
            provider->device = devices[i];
    return provider->device || FAIL(error, "%s finds no device to run on", provider->plugin);
}

// "WebGpuExecutionProvider" gives "webgpu".
static const char *short_name(Arena *arena, const char *name) {
    char *lower = arena_adopt(arena, g_ascii_strdown(name, -1));
    char *suffix = strstr(lower, "executionprovider");
    if (suffix && suffix != lower)
        *suffix = '\0';
    return g_strcanon(lower, G_CSET_a_2_z G_CSET_DIGITS, '_');
}

// The version is shown and stored with every result, so it also says what that ran on.
static bool describe_plugin(Runtime *runtime, const char **name, const char **version,
                            Error *error) {
    Arena *arena = runtime->arena;
    Provider *provider = &runtime->provider;
    const OrtApi *api = &runtime->api;
    const char *release = api->GetKeyValue(api->EpDevice_EpMetadata(provider->device), "version"),
               *place = is_on_cpu(runtime, provider->device) ? " on the CPU" : "";
    *name = short_name(arena, api->EpDevice_EpName(provider->device));
    if (string_equal(*name, "webgpu")) {
        Adapter adapter;
        if (!vulkan_choose(arena, &adapter, error))
            return false;
        provider->kind = PROVIDER_WEBGPU;
        provider->is_software = adapter.is_software;
        place = adapter.is_software ? " on " SOFTWARE_DRIVER
                                    : arena_format(arena, " on %s", adapter.name);
    }
    *version = arena_format(arena, "%s (plugin%s%s%s)", *version, release ? " " : "",
                            release ? release : "", place);
    return true;
}

static bool add_texts(Arena *arena, const Yaml *facts, const char *key, Names *texts,
                      Error *error) {
    const Yaml *node = yaml_find(facts, key);
    Names more = {0};
    if (node && !yaml_texts(arena, node, &more, error))
        return false;
    FOR_EACH (text, more)
        LIST_PUSH(arena, *texts, *text);
    return true;
}

static bool read_facts(Runtime *runtime, const char *name, Capabilities *capabilities,
                       Error *error) {
    Arena *arena = runtime->arena;
    Provider *provider = &runtime->provider;
    Yaml root;
    if (!yaml_parse(arena, ONNXRUNTIME_PROVIDERS->name, ONNXRUNTIME_PROVIDERS->content, &root,
                    error))
        return false;
    const Yaml *facts = yaml_find(&root, name), *options = yaml_find(facts, "options"),
               *profile = yaml_find(facts, "profile"), *refusals = yaml_find(facts, "refusals");
    capabilities->profile = profile ? profile->text : NULL;
    for (size_t i = 0; options && i < options->children.count; i++) {
        LIST_PUSH(arena, provider->keys, options->children.items[i].key);
        LIST_PUSH(arena, provider->values, options->children.items[i].text);
    }
    for (size_t i = 0; refusals && i < refusals->children.count; i++)
        LIST_PUSH(arena, runtime->refusals,
                  yaml_find(&refusals->children.items[i], "pattern")->text);
    // Those of the CPU provider are about its threads and its packed weights.
    capabilities->variations = (Names){0};
    return add_texts(arena, facts, "variations", &capabilities->variations, error) &&
           add_texts(arena, facts, "fatal", &provider->fatal, error);
}

bool provider_register(Runtime *runtime, Capabilities *capabilities, Error *error) {
    const Provider *provider = &runtime->provider;
    const char *name = "cuda";
    if (provider->kind == PROVIDER_CPU)
        return true;
    if (provider->plugin && (!register_plugin(runtime, error) ||
                             !describe_plugin(runtime, &name, &capabilities->version, error)))
        return false;
    capabilities->name = arena_format(runtime->arena, "ort-%s", name);
    capabilities->cannot_fork = !provider->is_software;
    capabilities->compiles = true;
    return read_facts(runtime, name, capabilities, error);
}

static bool append_cuda(Runtime *runtime, OrtSessionOptions *options) {
    const Provider *provider = &runtime->provider;
    OrtCudaOptions *cuda = NULL;
    if (!ORT(runtime, CreateCUDAProviderOptions, &cuda))
        return false;
    bool added = ORT(runtime, UpdateCUDAProviderOptions, cuda, provider->keys.items,
                     provider->values.items, provider->keys.count) &&
                 ORT(runtime, SessionOptionsAppendExecutionProvider_CUDA_V2, options, cuda) &&
                 (!runtime->api.SetDeterministicCompute ||
                  ORT(runtime, SetDeterministicCompute, options, true));
    runtime->api.ReleaseCUDAProviderOptions(cuda);
    return added;
}

bool provider_append(Runtime *runtime, bool may_fall_back, OrtSessionOptions *options) {
    const Provider *provider = &runtime->provider;
    if (!provider->in_use)
        return true;
    return (provider->device ? ORT(runtime, SessionOptionsAppendExecutionProvider_V2, options,
                                   runtime->environment, &provider->device, 1, provider->keys.items,
                                   provider->values.items, provider->keys.count)
                             : append_cuda(runtime, options)) &&
           ORT(runtime, AddSessionConfigEntry, options, "session.record_ep_graph_assignment_info",
               "1") &&
           ORT(runtime, AddSessionConfigEntry, options, "session.disable_cpu_ep_fallback",
               may_fall_back ? "0" : "1");
}

bool provider_placement(Runtime *runtime, const OrtSession *session, Placement *placed) {
    const OrtAssignedGraph *const *parts = NULL;
    size_t part_count = 0;
    *placed = (Placement){0};
    if (!runtime->provider.in_use || !runtime->api.Session_GetEpGraphAssignmentInfo)
        return true;
    if (!ORT(runtime, Session_GetEpGraphAssignmentInfo, session, &parts, &part_count))
        return false;
    for (size_t i = 0; i < part_count; i++) {
        const OrtAssignedNode *const *nodes = NULL;
        const char *owner = NULL, *op = NULL;
        size_t count = 0;
        if (!ORT(runtime, EpAssignedSubgraph_GetEpName, parts[i], &owner) ||
            !ORT(runtime, EpAssignedSubgraph_GetNodes, parts[i], &nodes, &count))
            return false;
        Names *ops =
            string_equal(owner, "CPUExecutionProvider") ? &placed->on_cpu : &placed->on_device;
        for (size_t k = 0; k < count; k++) {
            if (!ORT(runtime, EpAssignedNode_GetOperatorType, nodes[k], &op))
                return false;
            LIST_PUSH(runtime->arena, *ops, arena_string(runtime->arena, op));
        }
    }
    return true;
}
