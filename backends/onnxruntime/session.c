#include "backends/onnxruntime/session.h"

#include "backends/onnxruntime/provider.h"
#include "model/onnx_file.h"
#include "support/files.h"
#include "support/text.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char CONFIG[] = "config.";

typedef struct {
    uint64_t threads;
    bool memory_pattern, arena, parallel, reload;
    size_t own_format; // 1 if it reloads from the ORT format
} Choices;

static bool choose(Arena *arena, Property option, Choices *choices, Error *error) {
    if (string_equal(option.key, "threads"))
        return parse_count(option.value, 1, 256, &choices->threads, error);
    if (string_equal(option.key, "memory_pattern"))
        return parse_switch(option.value, &choices->memory_pattern, error);
    if (string_equal(option.key, "arena"))
        return parse_switch(option.value, &choices->arena, error);
    if (string_equal(option.key, "parallel"))
        return parse_switch(option.value, &choices->parallel, error);
    choices->reload |= string_equal(option.key, "reload");
    return !string_equal(option.key, "reload") ||
           parse_word(arena, option.value, "format", "onnx ort", &choices->own_format, error);
}

bool session_check_options(Arena *arena, Options options, Error *error) {
    FOR_EACH (option, options)
        if (!choose(arena, *option, &(Choices){0}, error))
            return FAIL_IN(error, "%s", option->key);
    return true;
}

// The case may be a stranger's, and an option can name a file to write. So it gets only those that
// are offered.
static Options options_in_force(const Runtime *runtime, const Request *request) {
    Options options = runtime->options;
    LIST_DETACH(runtime->arena, options);
    FOR_EACH (text, request->options) {
        Property option = option_from_text(runtime->arena, *text);
        if (names_contain(runtime->offered, *text) && !options_find(options, option.key))
            LIST_PUSH(runtime->arena, options, option);
    }
    return options;
}

// Older releases have no such key, and look for the data of a model in memory in the working
// folder.
static bool use_folder(Runtime *runtime, const char *folder, OrtSessionOptions *options) {
    if (chdir(folder) != 0) {
        runtime->status = STATUS_UNSUPPORTED;
        runtime->message = arena_format(runtime->arena, "%s: %s", folder, g_strerror(errno));
        return false;
    }
    return ORT(runtime, AddSessionConfigEntry, options,
               "session.model_external_initializers_file_folder_path", folder);
}

typedef struct {
    Runtime *runtime;
    const Request *request;
    Options options;
    Choices choices;
    bool may_fall_back;
} Loading;

static bool add_entries(const Loading *loading, OrtSessionOptions *options) {
    Runtime *runtime = loading->runtime;
    const char *own = options_find(loading->options, "disable");
    Names disabled = names_split(runtime->arena, own ? own : "", "+");
    FOR_EACH (name, loading->request->disabled)
        LIST_PUSH(runtime->arena, disabled, *name);
    const char *spins = loading->request->timed ? "1" : "0";
    bool added =
        ORT(runtime, AddSessionConfigEntry, options, "session.intra_op.allow_spinning", spins) &&
        ORT(runtime, AddSessionConfigEntry, options, "session.inter_op.allow_spinning", spins) &&
        // By default this fusion trades accuracy for speed, by quantizing the activations.
        ORT(runtime, AddSessionConfigEntry, options, "session.qdq_matmulnbits_accuracy_level",
            "1") &&
        (!disabled.count ||
         ORT(runtime, AddSessionConfigEntry, options, "optimization.disable_specified_optimizers",
             names_join(runtime->arena, disabled, ";")));
    FOR_EACH (option, loading->options)
        added = added && (!g_str_has_prefix(option->key, CONFIG) ||
                          ORT(runtime, AddSessionConfigEntry, options, option->key + strlen(CONFIG),
                              option->value));
    return added;
}

static bool configure(const Loading *loading, Level level, OrtSessionOptions *options) {
    static const int LEVELS[LEVEL_COUNT] = {0, 1, 2, 99};
    Runtime *runtime = loading->runtime;
    const Request *request = loading->request;
    const Choices *choices = &loading->choices;
    return ORT(runtime, SetSessionGraphOptimizationLevel, options, LEVELS[level]) &&
           ORT(runtime, SetIntraOpNumThreads, options, (int)choices->threads) &&
           ORT(runtime, SetSessionLogSeverityLevel, options,
               request->wants_fired ? ORT_LOG_INFO : ORT_LOG_FATAL) &&
           (choices->arena || ORT(runtime, DisableCpuMemArena, options)) &&
           (choices->memory_pattern || ORT(runtime, DisableMemPattern, options)) &&
           (!choices->parallel || (ORT(runtime, SetSessionExecutionMode, options, ORT_PARALLEL) &&
                                   ORT(runtime, SetInterOpNumThreads, options, 2))) &&
           (!runtime->custom_ops || ORT(runtime, RegisterCustomOpsLibrary, options,
                                        runtime->custom_ops, &(void *){NULL})) &&
           provider_append(runtime, loading->may_fall_back, options) &&
           add_entries(loading, options);
}

// `saved` is where the optimized model goes, or NULL.
static bool load_as_given(const Loading *loading, const char *saved, OrtSession **session) {
    Runtime *runtime = loading->runtime;
    const Request *request = loading->request;
    OrtSessionOptions *options = NULL;
    if (!ORT(runtime, CreateSessionOptions, &options))
        return false;
    bool loaded = configure(loading, request->level, options) &&
                  (!request->folder || use_folder(runtime, request->folder, options)) &&
                  (!saved || ORT(runtime, SetOptimizedModelFilePath, options, saved)) &&
                  ORT(runtime, CreateSessionFromArray, runtime->environment, request->model.data,
                      request->model.size, options, session);
    runtime->api.ReleaseSessionOptions(options);
    return loaded;
}

// Tells where the nodes of the model go as it was written.
static bool place_unoptimized(Loading loading, Placement *placed) {
    Request request = *loading.request;
    request.level = LEVEL_NONE;
    request.wants_fired = false;
    loading.request = &request;
    OrtSession *session = NULL;
    bool loaded = load_as_given(&loading, NULL, &session) &&
                  provider_placement(loading.runtime, session, placed);
    loading.runtime->api.ReleaseSession(session);
    return loaded;
}

// A node that fell back to the CPU would be taken for the provider's. But the optimizer counts on
// the CPU for some of the nodes that it makes itself, and those are no reason to decline a model.
static bool load_on_provider(Loading *loading, const char *saved, OrtSession **session) {
    Runtime *runtime = loading->runtime;
    if (load_as_given(loading, saved, session))
        return true;
    if (!runtime->needs_cpu || loading->may_fall_back)
        return false;
    Placement placed = {0};
    bool as_written = loading->request->level != LEVEL_NONE && place_unoptimized(*loading, &placed);
    loading->may_fall_back = true;
    if (as_written)
        return load_as_given(loading, saved, session);
    Names lacking = {0};
    if (loading->request->runs.count && place_unoptimized(*loading, &placed))
        FOR_EACH (op, placed.on_cpu)
            names_add_once(runtime->arena, &lacking, *op);
    runtime->status = STATUS_UNSUPPORTED;
    runtime->lacks_kernel = true;
    runtime->message =
        arena_format(runtime->arena, "the provider leaves %s to the CPU; fallback=on allows that",
                     lacking.count ? names_join(runtime->arena, lacking, ", ") : "a node");
    return false;
}

// It has been optimized already.
static bool load_again(const Loading *loading, const char *saved, OrtSession **session) {
    Runtime *runtime = loading->runtime;
    OrtSessionOptions *options = NULL;
    runtime->api.ReleaseSession(*session);
    *session = NULL;
    if (!ORT(runtime, CreateSessionOptions, &options))
        return false;
    bool loaded = configure(loading, LEVEL_NONE, options) &&
                  ORT(runtime, CreateSession, runtime->environment, saved, options, session);
    runtime->api.ReleaseSessionOptions(options);
    return loaded;
}

static void remove_folder(Arena *arena, const char *folder) {
    Names files = {0};
    Error ignored;
    if (folder_list(arena, folder, &files, &ignored))
        FOR_EACH (file, files)
            unlink(*file);
    rmdir(folder);
}

// All servers of a worker use one name, so that a crash leaves no more than one folder behind.
static bool make_folder(Runtime *runtime) {
    struct stat found;
    if (lstat(runtime->scratch_folder, &found) == 0 && S_ISDIR(found.st_mode) &&
        found.st_uid == getuid())
        remove_folder(runtime->arena, runtime->scratch_folder);
    if (mkdir(runtime->scratch_folder, S_IRWXU) == 0)
        return true;
    runtime->status = STATUS_UNSUPPORTED;
    runtime->message =
        arena_format(runtime->arena, "%s: %s", runtime->scratch_folder, g_strerror(errno));
    return false;
}

bool session_load(Runtime *runtime, const Request *request, OrtSession **session,
                  Bytes *optimized) {
    Arena *arena = runtime->arena;
    Loading loading = {.runtime = runtime,
                       .request = request,
                       .options = options_in_force(runtime, request),
                       .choices = {.threads = 1, .memory_pattern = true, .arena = request->timed},
                       .may_fall_back = runtime->provider.falls_back};
    Error error;
    bool beside = false;
    FOR_EACH (option, loading.options) {
        choose(arena, *option, &loading.choices, &error);
        beside |= strstr(option->key, "optimized_model_external_initializers") != NULL;
    }
    // A file in memory has no folder for data to go beside it.
    bool in_folder = loading.choices.reload || (request->wants_optimized && beside);
    if (in_folder && !make_folder(runtime))
        return false;
    int file = request->wants_optimized && !in_folder ? memfd_create("optimized", MFD_CLOEXEC) : -1;
    // The library takes the format from the name.
    const char *name =
        loading.choices.own_format && !request->wants_optimized ? "saved.ort" : "saved.onnx";
    const char *saved = in_folder  ? path_join(arena, runtime->scratch_folder, name)
                        : file < 0 ? NULL
                                   : arena_format(arena, "/proc/self/fd/%d", file);
    bool loaded = load_on_provider(&loading, saved, session) &&
                  (!loading.choices.reload || load_again(&loading, saved, session));
    if (request->wants_optimized && saved &&
        !file_read(arena, saved, MAX_MESSAGE_BYTES, optimized, &error))
        *optimized = (Bytes){0};
    if (in_folder)
        remove_folder(arena, runtime->scratch_folder);
    if (file >= 0)
        close(file);
    return loaded;
}
