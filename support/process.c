#include "support/process.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/scratch.h"

#include <glib.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static void leave_process_group(void *unused) { setpgid(0, 0); }

// An output of -1 is discarded. An interrupt ends the program, and those that it started.
static bool run_to_end(const char *const *arguments, char **environment, const char *folder,
                       int output, int complaints, double deadline, int *status, Error *error) {
    g_autoptr(GError) cause = NULL;
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                        (output < 0 ? G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL : 0);
    GPid child = 0;
    if (!g_spawn_async_with_fds(folder, (char **)arguments, environment, flags, leave_process_group,
                                NULL, &child, -1, output, complaints, &cause))
        return FAIL(error, "%s", cause->message);
    while (waitpid(child, status, WNOHANG) == 0) {
        if (interrupted()) {
            kill(-child, SIGKILL);
            waitpid(child, status, 0);
            return FAIL(error, "interrupted");
        }
        if (deadline > 0 && wall_seconds() > deadline)
            kill(-child, SIGKILL);
        usleep(1000);
    }
    return true;
}

static char *take_text(Arena *arena, int file) {
    Bytes text = bytes_of_string("");
    Error ignored;
    bool read = file_read(arena, arena_format(arena, "/proc/self/fd/%d", file), UNLIMITED - 1,
                          &text, &ignored);
    close(file);
    return g_strstrip(arena_string(arena, read ? (const char *)text.data : ""));
}

bool process_run(Arena *arena, const char *const *arguments, const char *folder,
                 const char **output, Error *error) {
    int printed = memfd_create("output", MFD_CLOEXEC),
        complaints = memfd_create("complaints", MFD_CLOEXEC), status = 0;
    bool ran = run_to_end(arguments, NULL, folder, printed, complaints, 0, &status, error);
    *output = take_text(arena, printed);
    const char *complaint = take_text(arena, complaints), *last_line = strrchr(complaint, '\n');
    return ran && (status == 0 ||
                   FAIL(error, "%s %s: %s", arguments[0], process_describe_end(arena, status),
                        last_line ? last_line + 1 : complaint));
}

bool process_capture(Arena *arena, const char *const *arguments, double seconds, int *status,
                     const char **output, Error *error) {
    int printed = memfd_create("output", MFD_CLOEXEC);
    Scratch *scratch = scratch_create();
    bool ran = run_to_end(arguments, scratch_environment(scratch), NULL, printed, printed,
                          wall_seconds() + seconds, status, error);
    scratch_destroy(scratch);
    *output = take_text(arena, printed);
    return ran;
}

bool process_status(const char *const *arguments, int *status, Error *error) {
    if (!run_to_end(arguments, NULL, NULL, -1, -1, 0, status, error))
        return false;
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

static atomic_bool signal_seen, time_over;

static void note_interrupt(int signal_number) {
    *(signal_number == SIGALRM ? &time_over : &signal_seen) = true;
}

void interrupt_catch(void) {
    struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

void interrupt_after(double seconds) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = note_interrupt, .sa_flags = SA_RESTART},
              NULL);
    int64_t microseconds = 1 + (int64_t)(1e6 * MIN(seconds, INT32_MAX));
    setitimer(ITIMER_REAL,
              &(struct itimerval){.it_value = {microseconds / 1000000, microseconds % 1000000}},
              NULL);
}

bool interrupted(void) { return signal_seen || time_over; }

bool interrupted_by_signal(void) { return signal_seen; }
