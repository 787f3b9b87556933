#include "backends/blocks.h"
#include "backends/worker.h"
#include "cli/command.h"
#include "model/onnx_file.h"
#include "oracle/domains/definition.h"
#include "support/process.h"
#include "support/text.h"

#include <unistd.h>

// The build lists the commands; see cli/meson.build.
#define FAMILY(name) extern const Command name##_COMMAND;
#include "cli/commands.h"
#undef FAMILY

#define FAMILY(name) &name##_COMMAND,
const Command *const COMMANDS[] = {
#include "cli/commands.h"
    NULL};

static void print_overview(FILE *stream) {
    fprintf(stream, "Usage: harness COMMAND [ARGUMENTS]\n\nFinds, shrinks and tracks bugs in ONNX "
                    "runtimes.\n\nCommands:\n");
    for (size_t i = 0; COMMANDS[i]; i++)
        fprintf(stream, "  %-10s %s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    fprintf(stream, "\n'harness COMMAND --help' gives a command's flags and an example.\n");
}

static bool find_command(Invocation *invocation, const char *name) {
    Names known = {0};
    for (size_t i = 0; COMMANDS[i]; i++) {
        LIST_PUSH(invocation->arena, known, COMMANDS[i]->name);
        if (string_equal(name, COMMANDS[i]->name))
            invocation->command = COMMANDS[i];
    }
    return invocation->command || fail_unknown(&invocation->error, "command", name, known);
}

#define NO_MEMORY "out of memory; raise the job's limit, or lower --memory or --jobs"

static void end_without_memory(void) {
    fputs("harness: " NO_MEMORY "\n", stderr);
    fflush(stdout);
    _exit(EXIT_TROUBLE);
}

static void answer_without_memory(void) {
    puts("{\"error\": \"" NO_MEMORY "\"}");
    end_without_memory();
}

static bool load_domains(Invocation *invocation) {
    Names paths = flag_values(invocation, "domain-file");
    bool loaded = domain_files_inherit(invocation->arena, &invocation->error);
    FOR_EACH (path, paths)
        loaded = loaded && domain_file_load(*path, &invocation->error);
    return loaded;
}

static ExitStatus run_command(Arena *arena, const char *name, Names words) {
    bool json = names_contain(words, "--json");
    arena_on_exhaustion = json ? answer_without_memory : end_without_memory;
    Invocation invocation = {arena, .text = json ? stderr : stdout};
    bool parsed = find_command(&invocation, name) && invocation_parse(&invocation, words);
    if (parsed && flag_value(&invocation, "help")) {
        command_print_help(invocation.command);
        return EXIT_CLEAN;
    }
    invocation.answer = json_object();
    interrupt_catch();
    ExitStatus status =
        parsed && load_domains(&invocation) ? invocation.command->run(&invocation) : EXIT_TROUBLE;
    if (targets_used_software()) {
        fprintf(invocation.text,
                "\nNote: the provider ran on " SOFTWARE_DRIVER ", not on a GPU.\n");
        answer_set(&invocation, "software_driver", json_true());
    }
    if (status == EXIT_TROUBLE) {
        fflush(stdout);
        fprintf(stderr, "harness: %s\n", text_printable(arena, invocation.error.message));
        answer_set(&invocation, "error", json_text(invocation.error.message));
    }
    if (json) {
        json_dumpf(invocation.answer, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
        putchar('\n');
    }
    json_decref(invocation.answer);
    return status;
}

// How the harness starts its own workers: `harness worker SPEC [blocks]`.
static int run_worker(Arena *arena, const char *text) {
    Spec spec;
    Error error = {"that backend is not built in"};
    if (domain_files_inherit(arena, &error) && spec_parse(arena, text, &spec, &error) &&
        spec.engine)
        return worker_main(spec.engine, spec.options);
    fprintf(stderr, "harness: %s\n", error.message);
    return EXIT_TROUBLE;
}

static int dispatch(Arena *arena, int count, const char **words) {
    const char *name = words[0];
    bool asks_help =
        string_equal(name, "help") || string_equal(name, "--help") || string_equal(name, "-h");
    if (string_equal(name, "worker") && count == 3 && string_equal(words[--count], "blocks"))
        blocks_enable();
    if (string_equal(name, "worker") && count == 2)
        return run_worker(arena, words[1]);
    if (asks_help && count > 1)
        return run_command(arena, words[1], (Names){(const char *[]){"--help"}, 1});
    if (asks_help)
        print_overview(stdout);
    else if (string_equal(name, "--version"))
        printf("harness %s\n", HARNESS_VERSION);
    else
        return run_command(arena, name, (Names){words + 1, (size_t)count - 1});
    return EXIT_CLEAN;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_TROUBLE;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    Arena *arena = arena_create(MAX_CASE_BYTES);
    int status = dispatch(arena, argc - 1, (const char **)argv + 1);
    arena_destroy(arena);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    fprintf(stderr, "harness: cannot write to standard output\n");
    return EXIT_TROUBLE;
}
