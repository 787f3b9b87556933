#include "support/process.h"
#include "support/files.h"

#include <glib.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

bool process_run(Arena *arena, const char *const *arguments, const char *folder,
                 const char **output, Error *error) {
    g_autofree char *printed = NULL;
    g_autofree char *complaint = NULL;
    g_autoptr(GError) cause = NULL;
    int status = 0;
    if (!g_spawn_sync(folder, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &printed,
                      &complaint, &status, &cause))
        return FAIL(error, "%s", cause->message);
    *output = arena_string(arena, g_strstrip(printed));
    const char *last_line = strrchr(g_strstrip(complaint), '\n');
    return status == 0 ||
           FAIL(error, "%s %s: %s", arguments[0], process_describe_end(arena, status),
                last_line ? last_line + 1 : complaint);
}

bool process_status(const char *const *arguments, int *status, Error *error) {
    g_autoptr(GError) cause = NULL;
    GSpawnFlags flags =
        G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    if (!g_spawn_sync(NULL, (char **)arguments, NULL, flags, NULL, NULL, NULL, NULL, status,
                      &cause))
        return FAIL(error, "%s", cause->message);
    *status = WIFSIGNALED(*status) ? 128 + WTERMSIG(*status) : WEXITSTATUS(*status);
    return true;
}

const char *process_describe_end(Arena *arena, int status) {
    if (!WIFSIGNALED(status))
        return arena_format(arena, "exited with status %d", WEXITSTATUS(status));
    const char *name = sigabbrev_np(WTERMSIG(status));
    return name ? arena_format(arena, "killed by SIG%s", name) : "killed by a signal";
}

const char *program_folder(Arena *arena) {
    const char *program = arena_adopt(arena, g_file_read_link("/proc/self/exe", NULL));
    return path_folder(arena, program ? program : ".");
}

size_t process_resident_bytes(int pid) {
    g_autofree char *path = g_strdup_printf("/proc/%d/statm", pid);
    g_autofree char *pages = NULL;
    const char *second = g_file_get_contents(path, &pages, NULL, NULL) ? strchr(pages, ' ') : NULL;
    return second ? g_ascii_strtoull(second, NULL, 10) * (size_t)getpagesize() : 0;
}

static atomic_bool interrupt_seen;

static void note_interrupt(int signal_number) { interrupt_seen = true; }

void interrupt_catch(void) {
    struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool interrupted(void) { return interrupt_seen; }
