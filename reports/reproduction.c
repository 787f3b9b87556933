#include "reports/reproduction.h"

#include "backends/spec.h"
#include "reports/script_runtimes.h"
#include "reports/script_tools.h"
#include "support/checked.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

#include <glib.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

enum { LONGEST_SECONDS = 120, LEAST_WORD = 4 };

static bool runs_named_code(Arena *arena, const BugReport *report, ScriptRuntime runtime) {
    const char *specs[] = {report->failure->evidence.spec, report->failure->evidence.other_spec};
    bool named = runtime.imports_named_module;
    for (size_t i = 0; !runtime.source && i < COUNT_OF(specs); i++) {
        Spec spec;
        Error ignored;
        named |=
            specs[i] && (!spec_parse(arena, specs[i], &spec, &ignored) || spec_names_code(&spec));
    }
    return named;
}

// Python wraps a runtime's message in other words than its C API does. Most words stay.
static bool has_most_words(Arena *arena, const char *output, const char *title) {
    size_t count = 0, found = 0;
    Names words = names_split(arena, title ? title : "", " :,.()[]<>");
    FOR_EACH (word, words) {
        count += strlen(*word) >= LEAST_WORD;
        found += strlen(*word) >= LEAST_WORD && strstr(output, *word);
    }
    return 3 * found >= 2 * count;
}

static bool shows_failure(Arena *arena, const Failure *failure, int status, const char *output) {
    bool timed_out = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
    switch (failure->symptom) {
    case SYMPTOM_HANG: return timed_out;
    case SYMPTOM_CRASH: return !timed_out && (WIFSIGNALED(status) || WEXITSTATUS(status) > 1);
    case SYMPTOM_LOAD_ERROR:
    case SYMPTOM_RUN_ERROR:
        if (failure->message && g_str_has_prefix(failure->message, "in the rewritten model, "))
            return strstr(output, "AssertionError: " SCRIPT_REWRITE_FAILS);
        return strstr(output, "Traceback") && has_most_words(arena, output, failure->title);
    default: return strstr(output, "WRONG");
    }
}

bool reproduce(Arena *arena, const BugReport *report, const char *folder, const char *python,
               Reproduction *result, Error *error) {
    ScriptRuntime runtime = script_runtime(arena, report);
    if (!python && runs_named_code(arena, report, runtime)) {
        *result =
            (Reproduction){REPRODUCTION_NOT_RUN,
                           "it would run code that the store names; --python PATH allows that"};
        return true;
    }
    const char *script = arena_adopt(
                   arena, g_canonicalize_filename(path_join(arena, folder, "repro.py"), NULL)),
               *output = NULL;
    int status = 0;
    if (!process_capture(arena, (const char *[]){python ? python : "python3", script, NULL},
                         LONGEST_SECONDS, &status, &output, error)) {
        *result = (Reproduction){REPRODUCTION_NOT_RUN, arena_string(arena, error->message)};
        return !interrupted();
    }
    const char *last_line = strrchr(output, '\n') ? strrchr(output, '\n') + 1 : output,
               *missing = text_capture(
                   arena, "(?:^|\\n)(?:ModuleNotFound|Import|FileNotFound)Error: (.*)$", output),
               *release = text_capture(arena, "^([\\w.]+ \\d[\\w.+]*)", output),
               *with = release ? arena_format(arena, " with %s", release) : "";
    if (missing)
        *result = (Reproduction){
            REPRODUCTION_NOT_RUN,
            arena_format(arena, "%s; --python PATH chooses another Python", missing)};
    else if (status == 0)
        *result = (Reproduction){
            REPRODUCTION_PASSES,
            arena_format(arena, "it does not fail%s; the finding is from %s", with,
                         report->failure->evidence.version ? report->failure->evidence.version
                                                           : "another release")};
    else if (runtime.source ? shows_failure(arena, report->failure, status, output)
                            : WEXITSTATUS(status) == 1)
        *result =
            (Reproduction){REPRODUCTION_FAILS, arena_format(arena, "it shows the failure%s", with)};
    else
        *result = (Reproduction){
            REPRODUCTION_DIFFERS,
            arena_format(arena, "it fails in another way%s: %s", with,
                         WIFSIGNALED(status) ? process_describe_end(arena, status) : last_line)};
    return true;
}
