// The `python` backend, and those with an adapter. The worker becomes the bridge, which speaks the
// protocol itself.
#include "backends/engine.h"
#include "backends/python/adapters.h"
#include "support/checked.h"
#include "support/files.h"
#include "support/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern const EmbeddedFile PYTHON_BRIDGE[];

// The files come as arguments, so the installed program needs none. With -c, Python would search
// the working folder first, where a stranger's case may lie. The bridge runs an adapter itself.
static const char LOADER[] =
    "import sys, types\n"
    "sys.path = [folder for folder in sys.path if folder]\n"
    "for name, source in zip(sys.argv[3::2], sys.argv[4::2]):\n"
    "    module = sys.modules[name[:-3]] = types.ModuleType(name[:-3])\n"
    "    try:\n"
    "        exec(compile(source, name, 'exec'), module.__dict__)\n"
    "    except ImportError as error:\n"
    "        sys.exit(sys.modules['harness_wire'].refuse_to_start(sys.argv[1], error))\n"
    "module.main(sys.argv[1], sys.argv[2])\n";

// `adapter` is its source, or "".
static bool become_bridge(Arena *arena, Options options, const char *adapter, Error *error) {
    const char *python = options_find(options, "python");
    python = python ? python : getenv("HARNESS_PYTHON");
    const char *beside = path_join(arena, program_folder(arena), "python3");
    python = python ? python
             : !getenv("VIRTUAL_ENV") &&
                     path_exists(path_join(arena, program_folder(arena), "../pyvenv.cfg"))
                 ? beside
                 : "python3";
    Names spelled = {0};
    FOR_EACH (option, options)
        LIST_PUSH(arena, spelled, arena_format(arena, "%s=%s", option->key, option->value));
    const char *start[] = {python, "-c", LOADER, names_join(arena, spelled, ","), adapter};
    Names words = {start, COUNT_OF(start), COUNT_OF(start)};
    LIST_DETACH(arena, words);
    for (const EmbeddedFile *file = PYTHON_BRIDGE; file->name; file++) {
        LIST_PUSH(arena, words, file->name);
        LIST_PUSH(arena, words, (const char *)file->content.data);
    }
    LIST_PUSH(arena, words, NULL);
    // Many of these modules load onnxruntime. Threads would not survive the bridge's forks.
    setenv("ORT_DISABLE_TELEMETRY", "1", 1);
    setenv("OPENBLAS_NUM_THREADS", "1", 0);
    setenv("OMP_NUM_THREADS", "1", 0);
    execvp(python, (char *const *)words.items);
    return FAIL(error, "cannot run %s: %s", python, strerror(errno));
}

static bool open_module(Arena *arena, Options options, void **state, Capabilities *capabilities,
                        Error *error) {
    // The package onnx_harness has left a function of that name for the bridge.
    const char *callable = options_find(options, "callable");
    if (callable) {
        LIST_DETACH(arena, options);
        LIST_PUSH(arena, options, (Property){"module", callable});
    }
    return options_find(options, "module")
               ? become_bridge(arena, options, "", error)
               : FAIL(error, "it needs module=NAME, such as module=onnx.reference");
}

const Engine PYTHON_ENGINE = {
    "python", "module callable python opset method per_channel activations", open_module};

static bool open_adapter(Arena *arena, Options options, const Adapter *adapter, Error *error) {
    LIST_DETACH(arena, options);
    LIST_PUSH(arena, options, (Property){"module", adapter->name});
    LIST_PUSH(arena, options, (Property){"packages", adapter->packages});
    return become_bridge(arena, options, (const char *)adapter->source->content.data, error);
}

#define ADAPTED(NAME, name)                                               \
    static bool open_##name(Arena *arena, Options options, void **state,  \
                            Capabilities *capabilities, Error *error) {   \
        return open_adapter(arena, options, adapter_named(#name), error); \
    }                                                                     \
    const Engine NAME##_ENGINE = {#name, "python", open_##name}

ADAPTED(OPENCV, opencv);
ADAPTED(TRACT, tract);
ADAPTED(MNN, mnn);
ADAPTED(TINYGRAD, tinygrad);
ADAPTED(TVM, tvm);
ADAPTED(IREE, iree);
