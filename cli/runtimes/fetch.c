#include "backends/lavapipe.h"
#include "backends/wheels.h"
#include "cli/command.h"
#include "corpus/node_tests.h"
#include "support/checked.h"
#include "support/text.h"

static const Wheel *const WHEELS[] = {&ONNXRUNTIME_WHEEL, &ONNXRUNTIME_GPU_WHEEL, &WEBGPU_WHEEL,
                                      &OPENVINO_WHEEL};

static bool fetch(Invocation *invocation, const char **path) {
    Arena *arena = invocation->arena;
    Error *error = &invocation->error;
    Names operands = invocation->operands, known = {0};
    const char *what = operands.items[0], *version = operands.count > 1 ? operands.items[1] : NULL;
    if (string_equal(what, NODE_TESTS))
        return version ? FAIL(error, NODE_TESTS
                              " takes no version; those of the installed onnx are written")
                       : node_tests_fetch(arena, path, error);
    if (string_equal(what, "lavapipe"))
        return version ? FAIL(error, "lavapipe takes no version")
                       : lavapipe_fetch(arena, path, error);
    for (size_t i = 0; i < COUNT_OF(WHEELS); i++) {
        if (string_equal(what, WHEELS[i]->backend) || string_equal(what, WHEELS[i]->package))
            return wheel_fetch(arena, WHEELS[i], version, path, error);
        LIST_PUSH(arena, known, WHEELS[i]->backend);
    }
    LIST_PUSH(arena, known, "lavapipe");
    LIST_PUSH(arena, known, NODE_TESTS);
    return fail_unknown(error, "runtime", what, known);
}

static ExitStatus run_fetch(Invocation *invocation) {
    const char *path = NULL;
    if (!fetch(invocation, &path))
        return EXIT_TROUBLE;
    fprintf(invocation->text, "%s\n", path);
    answer_set(invocation, "path", json_text(path));
    return EXIT_CLEAN;
}

const Command FETCH_COMMAND = {
    "fetch",
    "WHAT [VERSION]",
    "Get a runtime, a provider, a software GPU driver or the official node tests",
    "WHAT is ort, ort-cuda, webgpu, openvino, lavapipe or node-tests. It goes into\n"
    "$XDG_CACHE_HOME/harness, and its path is printed. pip takes a library from the official PyPI\n"
    "wheel; without a VERSION, that is the newest. ort-cuda comes with NVIDIA's libraries, which\n"
    "take gigabytes. lavapipe runs ort:ep=webgpu without a GPU; micromamba takes it from\n"
    "conda-forge. The node tests are written by the installed onnx package.",
    "harness fetch ort 1.25.1",
    NULL,
    run_fetch,
};
