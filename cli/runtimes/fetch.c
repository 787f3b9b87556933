#include "backends/onnxruntime/library.h"
#include "cli/command.h"
#include "support/text.h"

static ExitStatus run_fetch(Invocation *invocation) {
    const char *runtime = invocation->operands.items[0], *path = NULL;
    Names known = names_split(invocation->arena, "ort", " ");
    if (!(names_contain(known, runtime) ||
          fail_unknown(&invocation->error, "runtime", runtime, known)) ||
        !onnxruntime_fetch(invocation->arena, invocation->operands.items[1], &path,
                           &invocation->error))
        return EXIT_TROUBLE;
    fprintf(invocation->text, "%s\n", path);
    answer_set(invocation, "path", json_text(path));
    return EXIT_CLEAN;
}

const Command FETCH_COMMAND = {
    "fetch",
    "ort VERSION",
    "Download a release of onnxruntime",
    "Takes the library from the official PyPI wheel into $XDG_CACHE_HOME/harness, and prints "
    "its\npath. It needs python3 with pip.",
    "harness fetch ort 1.25.1",
    NULL,
    run_fetch,
};
