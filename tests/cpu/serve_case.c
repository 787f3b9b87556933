// Serves one case with the cpu engine, in this process. Leaves optimized.onnx and result_N.pb in
// the case's folder, and prints the status, the message and the passes that fired, a line each.
#include "backends/cpu/cpu.h"
#include "corpus/case_folder.h"
#include "model/onnx_file.h"

#include <glib.h>
#include <stdio.h>

static void leave(Arena *arena, const char *folder, const char *name, Bytes bytes) {
    g_file_set_contents_full(arena_format(arena, "%s/%s", folder, name), (const char *)bytes.data,
                             (gssize)bytes.size, G_FILE_SET_CONTENTS_NONE, 0644, NULL);
}

static int number(const char *text) { return (int)g_ascii_strtoll(text, NULL, 10); }

int main(int count, char **words) {
    static const char *const STATUSES[] = {"ok", "unsupported", "error"};
    Arena *arena = arena_create(MAX_CASE_BYTES);
    Error error = {"usage: serve-case FOLDER LEVEL DISABLED THREADS"};
    Case test_case;
    Cpu *cpu = NULL;
    if (count != 5 || !case_read(arena, words[1], &test_case, &error) ||
        !(cpu = cpu_create((CpuOptions){NULL, number(words[4]), 64 << 20, 1e8}, &error))) {
        fprintf(stderr, "%s\n", error.message);
        arena_destroy(arena);
        return 1;
    }
    Request request = {model_serialize(arena, &test_case.model), (Level)number(words[2]),
                       names_split(arena, words[3], ","), true, true};
    // The second run is the one shown, since it meets what the first left behind.
    LIST_PUSH(arena, request.runs, test_case.sets.items[0].inputs);
    LIST_PUSH(arena, request.runs, test_case.sets.items[test_case.sets.count - 1].inputs);
    Reply reply = {0};
    cpu_serve(cpu, arena, &request, &reply);
    Run run = reply.status ? (Run){reply.status, reply.message} : reply.runs.items[1];
    printf("%s\n%s\n%s\n", STATUSES[run.status], run.message ? run.message : "",
           names_join(arena, reply.fired, " "));
    leave(arena, words[1], "optimized.onnx", reply.optimized);
    for (size_t i = 0; i < run.outputs.count; i++)
        leave(arena, words[1], arena_format(arena, "result_%zu.pb", i),
              value_serialize(arena, &run.outputs.items[i], "result"));
    cpu_destroy(cpu);
    arena_destroy(arena);
    return 0;
}
