// The `ort` backend: any release or build of onnxruntime, through dlopen.
#include "backends/blocks.h"
#include "backends/onnxruntime/probes.h"
#include "backends/onnxruntime/provider.h"
#include "backends/onnxruntime/session.h"
#include "backends/refusals.h"
#include "backends/spec.h"
#include "model/schema.h"
#include "support/files.h"
#include "support/text.h"
#include "support/yaml_tree.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

extern const EmbeddedFile ONNXRUNTIME_KNOWLEDGE[];

bool ort_succeeded(Runtime *runtime, OrtStatus *status) {
    if (!status)
        return true;
    runtime->message =
        g_strchomp(arena_string(runtime->arena, runtime->api.GetErrorMessage(status)));
    bool refused = runtime->api.GetErrorCode(status) == ORT_NOT_IMPLEMENTED;
    bool falls_back = strstr(runtime->message, "fallback to CPU EP has been explicitly disabled");
    runtime->needs_cpu = falls_back;
    FOR_EACH (pattern, runtime->provider.fatal)
        runtime->spent |= fnmatch(*pattern, runtime->message, FNM_CASEFOLD) == 0;
    // Beside another provider, an assertion comes before the usual words for a missing kernel.
    bool unplaced = strstr(runtime->message, "!node_provider_type.empty() was false");
    runtime->lacks_kernel =
        falls_back || unplaced ||
        (refused && strstr(runtime->message, "Could not find an implementation"));
    runtime->api.ReleaseStatus(status);
    runtime->status = refused || runtime->lacks_kernel
                          ? STATUS_UNSUPPORTED
                          : status_of_message(runtime->refusals, runtime->message);

    return false;
}

// Each pass logs "GraphTransformer NAME modified: 0|1 with status: OK".
static void note_pass(void *context, int severity, const char *category, const char *id,
                      const char *location, const char *message) {
    static const char BEFORE[] = "GraphTransformer ", AFTER[] = " modified: ";
    Runtime *runtime = context;
    const char *after =
        strncmp(message, BEFORE, strlen(BEFORE)) == 0 ? strstr(message, AFTER) : NULL;
    if (!after)
        return;
    const char *start = message + strlen(BEFORE);
    const char *name = arena_copy(runtime->arena, start, (size_t)(after - start));
    LIST_PUSH(runtime->arena, runtime->passes_run, name);
    if (after[strlen(AFTER)] == '1')
        names_add_once(runtime->arena, &runtime->passes_fired, name);
}

typedef struct {
    Names names;
    LIST(bool) optional;
} Outputs;

static bool list_outputs(Runtime *runtime, const OrtSession *session, Outputs *outputs) {
    size_t count = 0;
    if (!ORT(runtime, SessionGetOutputCount, session, &count))
        return false;
    for (size_t i = 0; i < count; i++) {
        char *name = NULL;
        OrtTypeInfo *info = NULL;
        int kind = 0;
        if (!ORT(runtime, SessionGetOutputName, session, i, runtime->allocator, &name))
            return false;
        LIST_PUSH(runtime->arena, outputs->names, arena_string(runtime->arena, name));
        bool known = ORT(runtime, AllocatorFree, runtime->allocator, name) &&
                     ORT(runtime, SessionGetOutputTypeInfo, session, i, &info) &&
                     ORT(runtime, GetOnnxTypeFromTypeInfo, info, &kind);
        runtime->api.ReleaseTypeInfo(info);
        if (!known)
            return false;
        LIST_PUSH(runtime->arena, outputs->optional, kind == ORT_KIND_OPTIONAL);
    }
    return true;
}

static bool run_feeds(Runtime *runtime, OrtSession *session, const Outputs *outputs, Feeds feeds,
                      Values *results) {
    Arena *arena = runtime->arena;
    Names names = {0};
    OrtValue **inputs = NEW_ARRAY(arena, OrtValue *, feeds.count);
    FOR_EACH (feed, feeds) {
        if (!value_to_ort(runtime, &feed->value, &inputs[names.count]))
            return false;
        if (inputs[names.count])
            LIST_PUSH(arena, names, feed->name);
    }
    size_t count = outputs->names.count;
    OrtValue **returned = NEW_ARRAY(arena, OrtValue *, count);
    bool done = ORT(runtime, Run, session, NULL, names.items, inputs, names.count,
                    outputs->names.items, count, returned);
    for (size_t i = 0; i < count; i++) {
        Value result = {0};
        LIST_PUSH(arena, runtime->values, returned[i]);
        done = done && value_from_ort(runtime, returned[i], outputs->optional.items[i], &result);
        LIST_PUSH(arena, *results, result);
    }
    return done;
}

// In a software driver it is the shader compiler that allocates, and it would only be slowed.
static void poison_memory(const Runtime *runtime, const Request *request) {
    if (!runtime->provider.is_software)
        poison_fresh_memory(request);
}

void ort_serve(void *state, Arena *arena, const Request *request, Reply *reply) {
    Runtime *runtime = state;
    runtime->arena = arena;
    poison_memory(runtime, request);
    runtime->passes_run = runtime->passes_fired = (Names){0};
    OrtSession *session = NULL;
    Outputs outputs = {0};
    if (session_load(runtime, request, &session, &reply->optimized) &&
        provider_placement(runtime, session, &reply->placement) &&
        list_outputs(runtime, session, &outputs)) {
        FOR_EACH (feeds, request->runs) {
            Run run = {STATUS_OK};
            poison_memory(runtime, request);
            memset(&runtime->values, 0, sizeof runtime->values);
            if (!run_feeds(runtime, session, &outputs, *feeds, &run.outputs))
                run = (Run){runtime->status, runtime->message};
            FOR_EACH (value, runtime->values)
                runtime->api.ReleaseValue(*value);
            LIST_PUSH(arena, reply->runs, run);
        }
    } else {
        *reply = (Reply){runtime->status, runtime->message, runtime->lacks_kernel};
    }
    runtime->api.ReleaseSession(session);
    reply->fired = runtime->passes_fired;
    reply->spent = runtime->spent;
}

static bool open_library(Runtime *runtime, const char *path, const char **version, Error *error) {
    // From 1.29 the library uploads telemetry, unless this is set before it is loaded.
    setenv("ORT_DISABLE_TELEMETRY", "1", 1);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const OrtApiBase *(*get_base)(void) = library ? dlsym(library, "OrtGetApiBase") : NULL;
    if (!get_base)
        return FAIL(error, "%s", dlerror());
    if (!runtime->provider.plugin && !blocks_watch(get_base, error))
        return false;
    *version = get_base()->GetVersionString();
    void *const *table = get_base()->GetApi(ORT_API_VERSION);
    if (!table)
        return FAIL(error, "onnxruntime %s is too old; 1.%d is the oldest that works", *version,
                    ORT_API_VERSION);
#define ORT_BIND(slot, Result, name, ...) runtime->api.name = table[slot];
    ORT_ENTRIES(ORT_BIND)
    if (strverscmp(*version, "1.17") >= 0) {
        ORT_ENTRIES_17(ORT_BIND)
    }
    if (strverscmp(*version, "1.24") >= 0) {
        ORT_ENTRIES_24(ORT_BIND)
    }
    return (ORT(runtime, CreateEnvWithCustomLogger, note_pass, runtime, ORT_LOG_FATAL, "harness",
                &runtime->environment) &&
            ORT(runtime, GetAllocatorWithDefaultOptions, &runtime->allocator)) ||
           FAIL(error, "%s", runtime->message);
}

static bool learn_capabilities(Runtime *runtime, Arena *arena, Capabilities *capabilities,
                               Error *error) {
    Yaml knowledge;
    Names fixed, restarting, order = {0};
    if (!knowledge_read(arena, ONNXRUNTIME_KNOWLEDGE, &knowledge, &runtime->refusals, error) ||
        !yaml_texts(arena, yaml_find(&knowledge, "restarting_passes"), &restarting, error) ||
        !yaml_texts(arena, yaml_find(&knowledge, "fixed_passes"), &fixed, error) ||
        !yaml_texts(arena, yaml_find(&knowledge, "variations"), &capabilities->variations, error) ||
        !provider_register(runtime, capabilities, error))
        return false;
    runtime->offered = names_split(arena, names_join(arena, capabilities->variations, ","), ",");
    for (capabilities->newest_opset = NEWEST_OPSET;
         !probe_opset(runtime, capabilities->newest_opset);)
        if (--capabilities->newest_opset < OLDEST_OPSET)
            return FAIL(error, "it cannot load a model of one node: %s", runtime->message);
    FOR_EACH (name, restarting)
        if (names_contain(runtime->passes_run, *name))
            LIST_PUSH(arena, order, *name);
    FOR_EACH (name, runtime->passes_run)
        names_add_once(arena, &order, *name);
    FOR_EACH (name, order) {
        const Yaml *trade = yaml_find(yaml_find(&knowledge, "trades"), *name),
                   *code = yaml_find(yaml_find(&knowledge, "same_code"), *name);
        Pass pass = {*name, .trade = trade ? trade->text : NULL, .code = code ? code->text : NULL};
        const Yaml *rules = yaml_find(yaml_find(&knowledge, "rules"), pass.name);
        if (rules && !yaml_texts(arena, rules, &pass.rules, error))
            return false;
        if (!names_contain(fixed, pass.name))
            LIST_PUSH(arena, capabilities->passes, pass);
    }
    probe_type_numbers(runtime);
    capabilities->saturates =
        (runtime->provider.kind == PROVIDER_CPU || runtime->provider.falls_back) &&
        probe_saturation(runtime);
    // All that was about the library, and a provider need not have the operators that show it.
    runtime->provider.in_use = runtime->provider.kind != PROVIDER_CPU;
    return probe_provider(runtime, error);
}

// The library ignores a name that it does not know.
static bool check_disabled(Arena *arena, const char *text, const Capabilities *capabilities,
                           Error *error) {
    Names known = {0}, given = names_split(arena, text ? text : "", "+");
    FOR_EACH (pass, capabilities->passes) {
        LIST_PUSH(arena, known, pass->name);
        FOR_EACH (rule, pass->rules)
            LIST_PUSH(arena, known, *rule);
    }
    FOR_EACH (name, given)
        if (!names_contain(known, *name))
            return fail_unknown(error, "pass", *name, known);
    return true;
}

static bool open_onnxruntime(Arena *arena, Options options, void **state,
                             Capabilities *capabilities, Error *error) {
    Runtime *runtime = *state = NEW(arena, Runtime);
    const char *path = NULL;
    runtime->arena = arena;
    if (!session_check_options(arena, options, error) ||
        !provider_choose(runtime, options, &path, error))
        return false;
    runtime->scratch_folder = arena_format(arena, "%s/harness-%s", g_get_tmp_dir(),
                                           arena_adopt(arena, g_uuid_string_random()));
    // The worker changes its folder for a model with external data.
    const char *custom_ops = options_find(options, "custom_ops");
    runtime->custom_ops =
        custom_ops ? arena_adopt(arena, g_canonicalize_filename(custom_ops, NULL)) : NULL;
    capabilities->takes_maps = true;
    capabilities->reads_files = true;
    capabilities->domains = names_split(arena, "ai.onnx.ml com.microsoft", " ");
    if (!open_library(runtime, path, &capabilities->version, error) ||
        !learn_capabilities(runtime, arena, capabilities, error))
        return false;
    // What the library can do is learned without them.
    runtime->options = options;
    return check_disabled(arena, options_find(options, "disable"), capabilities, error);
}

const Engine ONNXRUNTIME_ENGINE = {
    "ort",
    "version lib ep ep_version fallback threads custom_ops disable reload memory_pattern arena "
    "parallel config.KEY",
    open_onnxruntime, ort_serve};
