#include "backends/wheels.h"
#include "cli/command.h"
#include "support/text.h"

static ExitStatus run_fetch(Invocation *invocation) {
    Names operands = invocation->operands;
    const Wheel *wheel =
        wheel_named(string_equal(operands.items[0], "onnxruntime") ? "ort" : operands.items[0]);
    const char *path = NULL;
    if (!(wheel || fail_unknown(&invocation->error, "runtime", operands.items[0],
                                names_split(invocation->arena, "ort openvino", " "))) ||
        !wheel_fetch(invocation->arena, wheel, operands.count > 1 ? operands.items[1] : NULL, &path,
                     &invocation->error))
        return EXIT_TROUBLE;
    fprintf(invocation->text, "%s\n", path);
    answer_set(invocation, "path", json_text(path));
    return EXIT_CLEAN;
}

const Command FETCH_COMMAND = {
    "fetch",
    "RUNTIME [VERSION]",
    "Download a release of onnxruntime or OpenVINO",
    "RUNTIME is ort or openvino; without a VERSION, the newest is taken. The library goes from "
    "the\nofficial PyPI wheel into $XDG_CACHE_HOME/harness, and its path is printed. This needs "
    "pip.",
    "harness fetch ort 1.25.1",
    NULL,
    run_fetch,
};
