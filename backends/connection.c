#include "backends/connection.h"

#include "support/checked.h"
#include "support/clock.h"
#include "support/process.h"
#include "support/process_group.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WATCH_MILLISECONDS = 20, LOG_BYTES = 4096, SHOWN_STRAY_BYTES = 60 };
#define GROUP_WATCH_SECONDS 0.1

static bool leader_has_ended(const Connection *connection) {
    siginfo_t ended = {0};
    return waitid(P_PID, (id_t)connection->leader, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           ended.si_pid;
}

// Resident memory is watched, since a limit on address space breaks sanitizers and CUDA.
bool connection_is_bloated(Connection *connection) {
    if (wall_seconds() < connection->group_measured + GROUP_WATCH_SECONDS)
        return process_resident_bytes(connection->memory_file) > connection->memory;
    // A leader that only forks holds what its server holds too.
    int idle = connection->server == connection->leader ? 0 : connection->leader;
    size_t bytes = process_group_size(connection->leader, idle, connection->memory).bytes +
                   (size_t)GREATER(lseek(connection->log, 0, SEEK_END), 0);
    connection->group_measured = wall_seconds();
    return bytes > connection->memory;
}

static Transfer check_limits(Connection *connection, double deadline) {
    return interrupted()                       ? TRANSFER_INTERRUPTED
           : connection_is_bloated(connection) ? TRANSFER_BLOATED
           : wall_seconds() > deadline         ? TRANSFER_LATE
                                               : TRANSFER_DONE;
}

static Transfer transfer(Connection *connection, short event, void *data, size_t size,
                         double deadline) {
    double checked = wall_seconds();
    // A child of a worker that has died may still hold the socket open.
    bool orphaned = false;
    for (size_t done = 0; done < size;) {
        char *rest = (char *)data + done;
        int flags = MSG_DONTWAIT | MSG_NOSIGNAL;
        ssize_t moved = event == POLLIN ? recv(connection->socket, rest, size - done, flags)
                                        : send(connection->socket, rest, size - done, flags);
        if (moved > 0)
            done += (size_t)moved;
        else if (moved == 0 || errno != EAGAIN || orphaned)
            return TRANSFER_CLOSED;
        else if (poll(&(struct pollfd){connection->socket, event}, 1, WATCH_MILLISECONDS) > 0)
            continue;
        if (done == size || (moved > 0 && wall_seconds() < checked + 1e-3 * WATCH_MILLISECONDS))
            continue;
        Transfer limit = check_limits(connection, deadline);
        if (limit != TRANSFER_DONE)
            return limit;
        orphaned = leader_has_ended(connection);
        checked = wall_seconds();
    }
    return TRANSFER_DONE;
}

Transfer connection_send(Connection *connection, Frame frame, double deadline) {
    Transfer result = TRANSFER_DONE;
    for (size_t i = 0; i < frame.count && result == TRANSFER_DONE; i++)
        result = transfer(connection, POLLOUT, (void *)frame.items[i].data, frame.items[i].size,
                          deadline);
    return result;
}

typedef struct {
    uint64_t size;
    uint32_t tag; // of the first record
} FrameStart;

// Text makes a size that no machine holds. A few characters shift the frame, and its first tag.
static bool is_unframed(FrameStart start) {
    return start.size >> 40 || (start.tag > 0xfff && !(start.tag & 0xff));
}

static Bytes stray_text(const Connection *connection, Arena *arena, FrameStart start) {
    char *text = arena_allocate(arena, SHOWN_STRAY_BYTES + 1, 1);
    memcpy(text, &start.size, FRAME_HEADER_SIZE);
    if (start.size >> 56)
        recv(connection->socket, text + FRAME_HEADER_SIZE, SHOWN_STRAY_BYTES - FRAME_HEADER_SIZE,
             MSG_DONTWAIT);
    return (Bytes){(const uint8_t *)text, strcspn(text, "\n")};
}

Transfer connection_receive(Connection *connection, Arena *arena, double deadline, Bytes *message) {
    FrameStart start = {0};
    Transfer result = transfer(connection, POLLIN, &start.size, sizeof start.size, deadline);
    size_t taken = is_unframed(start) ? 0 : LESSER(start.size, sizeof start.tag);
    if (result == TRANSFER_DONE)
        result = transfer(connection, POLLIN, &start.tag, taken, deadline);
    if (result != TRANSFER_DONE)
        return result;
    if (is_unframed(start)) {
        *message = stray_text(connection, arena, start);
        return TRANSFER_UNFRAMED;
    }
    uint8_t *data =
        start.size <= connection->memory ? arena_try_allocate(arena, start.size, 1) : NULL;
    if (!data)
        return TRANSFER_BLOATED;
    *message = (Bytes){memcpy(data, &start.tag, taken), start.size};
    return transfer(connection, POLLIN, data + taken, start.size - taken, deadline);
}

void connection_set_server(Connection *connection, int pid) {
    if (connection->server && connection->memory_file >= 0)
        close(connection->memory_file);
    connection->server = pid;
    connection->memory_file = pid ? process_memory_file(pid) : -1;
    scratch_tidy(connection->scratch);
}

int connection_close(Connection *connection, bool ending) {
    int status = 0;
    if (!connection->leader)
        return status;
    for (int tries = 0; ending && tries < 500 && !leader_has_ended(connection); tries++)
        usleep(1000);
    process_group_kill(connection->leader);
    waitpid(connection->leader, &status, 0);
    close(connection->socket);
    close(connection->lifeline);
    scratch_destroy(connection->scratch);
    connection->scratch = NULL;
    connection->leader = 0;
    connection_set_server(connection, 0);
    return status;
}

const char *connection_log(const Connection *connection, Arena *arena) {
    char *text = arena_allocate(arena, LOG_BYTES + 1, 1);
    off_t size = lseek(connection->log, 0, SEEK_END);
    return pread(connection->log, text, LOG_BYTES, GREATER(size - LOG_BYTES, 0)) > 0 ? text : NULL;
}

static char *const *command_line(Arena *arena, const Spec *spec, bool watches_blocks) {
    Names words = {0};
    if (spec->engine) {
        LIST_PUSH(arena, words, "/proc/self/exe");
        LIST_PUSH(arena, words, "worker");
        LIST_PUSH(arena, words, spec->text);
        if (watches_blocks)
            LIST_PUSH(arena, words, "blocks");
    } else {
        LIST_PUSH(arena, words, options_find(spec->options, "command"));
        FOR_EACH (option, spec->options)
            LIST_PUSH(arena, words, arena_format(arena, "%s=%s", option->key, option->value));
    }
    LIST_PUSH(arena, words, NULL);
    return (char *const *)words.items;
}

static int spawn(char *const *words, char *const *environment, int socket, int log, int lifeline,
                 pid_t *leader) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, socket, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, log, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&files, lifeline, lifeline);
    // In a group of its own, the worker does not get the terminal's Ctrl-C.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int code = posix_spawnp(leader, words[0], &files, &attributes, words, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    // However the harness ends, its end of this pipe closes, and the kernel kills the whole group.
    if (code == 0 && fcntl(lifeline, F_SETOWN, -*leader) == 0 &&
        fcntl(lifeline, F_SETSIG, SIGKILL) == 0)
        fcntl(lifeline, F_SETFL, O_ASYNC);
    return code;
}

bool connection_open(Connection *connection, Arena *arena, const Spec *spec, Error *error) {
    int ends[2] = {-1, -1}, lifeline[2] = {-1, -1};
    char *const *words = command_line(arena, spec, connection->watches_blocks);
    Scratch *scratch = scratch_create();
    pid_t leader = 0;
    int code = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 &&
                       pipe2(lifeline, O_CLOEXEC) == 0
                   ? spawn(words, scratch_environment(scratch), ends[1], connection->log,
                           lifeline[0], &leader)
                   : errno;
    close(ends[1]);
    close(lifeline[0]);
    if (code != 0) {
        close(ends[0]);
        close(lifeline[1]);
        scratch_destroy(scratch);
        return FAIL(error, "cannot run %s: %s", words[0], strerror(code));
    }
    connection->socket = ends[0];
    connection->lifeline = lifeline[1];
    connection->leader = leader;
    connection_set_server(connection, leader);
    // Only now, so that what the worker makes before its first greeting is kept for its servers.
    connection->scratch = scratch;
    return true;
}
