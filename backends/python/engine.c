// The `python` backend. The worker becomes the bridge, which speaks the protocol itself.
#include "backends/engine.h"
#include "support/files.h"
#include "support/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern const EmbeddedFile PYTHON_BRIDGE[];

// The files come as arguments, so the installed program needs none. With -c, Python would search
// the working folder first, where a stranger's case may lie.
static const char LOADER[] = "import sys, types\n"
                             "sys.path = [folder for folder in sys.path if folder]\n"
                             "for name, source in zip(sys.argv[2::2], sys.argv[3::2]):\n"
                             "    module = sys.modules[name[:-3]] = types.ModuleType(name[:-3])\n"
                             "    exec(compile(source, name, 'exec'), module.__dict__)\n"
                             "module.main(sys.argv[1])\n";

static bool become_bridge(Arena *arena, Options options, void **state, Capabilities *capabilities,
                          Error *error) {
    const char *module = options_find(options, "module"), *python = options_find(options, "python");
    const char *beside = path_join(arena, program_folder(arena), "python3");
    if (!module)
        return FAIL(error, "it needs module=NAME, such as module=onnx.reference");
    python = python ? python
             : !getenv("VIRTUAL_ENV") &&
                     path_exists(path_join(arena, program_folder(arena), "../pyvenv.cfg"))
                 ? beside
                 : "python3";
    Names spelled = {0};
    FOR_EACH (option, options)
        LIST_PUSH(arena, spelled, arena_format(arena, "%s=%s", option->key, option->value));
    Names words = {(const char *[]){python, "-c", LOADER, names_join(arena, spelled, ",")}, 4, 4};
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

const Engine PYTHON_ENGINE = {"python", "module python opset method per_channel activations",
                              become_bridge};
