#include "backends/backend.h"

#include "backends/protocol.h"
#include "model/onnx_file.h"
#include "support/checked.h"
#include "support/clock.h"
#include "support/process.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WATCH_MILLISECONDS = 20, START_SECONDS = 120, LOG_BYTES = 4096 };

struct Backend {
    Arena *arena, *inbox;
    const Spec *spec;
    Limits limits;
    Capabilities capabilities;
    Usage usage;
    double slowest_seconds; // of the recent answers
    pid_t leader, server;   // the process that was spawned, and the one that serves; 0 if none runs
    int socket, log;
};

typedef enum {
    TRANSFER_DONE,
    TRANSFER_CLOSED,
    TRANSFER_LATE,
    TRANSFER_BLOATED,
    TRANSFER_INTERRUPTED
} Transfer;

static Transfer await(const Backend *backend, short event, double deadline) {
    struct pollfd socket = {backend->socket, event};
    while (poll(&socket, 1, WATCH_MILLISECONDS) <= 0) {
        if (interrupted())
            return TRANSFER_INTERRUPTED;
        // Resident memory is watched, since a limit on address space breaks sanitizers and CUDA.
        if (process_resident_bytes(backend->server) > backend->limits.memory)
            return TRANSFER_BLOATED;
        if (wall_seconds() > deadline)
            return TRANSFER_LATE;
    }
    return TRANSFER_DONE;
}

static Transfer transfer(const Backend *backend, short event, void *data, size_t size,
                         double deadline) {
    for (size_t done = 0; done < size;) {
        char *rest = (char *)data + done;
        ssize_t moved = event == POLLIN
                            ? recv(backend->socket, rest, size - done, MSG_DONTWAIT)
                            : send(backend->socket, rest, size - done, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (moved > 0) {
            done += (size_t)moved;
            if (done < size && interrupted())
                return TRANSFER_INTERRUPTED;
            continue;
        }
        Transfer waited =
            moved < 0 && errno == EAGAIN ? await(backend, event, deadline) : TRANSFER_CLOSED;
        if (waited != TRANSFER_DONE)
            return waited;
    }
    return TRANSFER_DONE;
}

static Transfer receive(const Backend *backend, Arena *arena, double deadline, Bytes *message) {
    uint64_t size = 0;
    Transfer result = transfer(backend, POLLIN, &size, sizeof size, deadline);
    if (result != TRANSFER_DONE)
        return result;
    uint8_t *data = size <= backend->limits.memory ? arena_try_allocate(arena, size, 1) : NULL;
    *message = (Bytes){data, size};
    return data ? transfer(backend, POLLIN, data, size, deadline) : TRANSFER_BLOATED;
}

// Gives the status with which the worker ended. One that has closed its socket is given a moment
// to end by itself, so that the status is its own.
static int stop(Backend *backend, bool ending) {
    int status = 0;
    if (!backend->leader)
        return status;
    siginfo_t ended = {0};
    for (int tries = 0; ending && tries < 500 && !ended.si_pid; tries++)
        if (waitid(P_PID, (id_t)backend->leader, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
            !ended.si_pid)
            usleep(1000);
    kill(-backend->leader, SIGKILL);
    waitpid(backend->leader, &status, 0);
    close(backend->socket);
    backend->leader = backend->server = 0;
    return status;
}

static const char *log_tail(const Backend *backend, Arena *arena) {
    char *text = arena_allocate(arena, LOG_BYTES + 1, 1);
    off_t size = lseek(backend->log, 0, SEEK_END);
    return pread(backend->log, text, LOG_BYTES, GREATER(size - LOG_BYTES, 0)) > 0 ? text : NULL;
}

static char *const *command_line(Arena *arena, const Spec *spec) {
    Names words = {0};
    if (spec->engine) {
        LIST_PUSH(arena, words, "/proc/self/exe");
        LIST_PUSH(arena, words, "worker");
        LIST_PUSH(arena, words, spec->text);
    } else {
        LIST_PUSH(arena, words, options_find(spec->options, "command"));
        FOR_EACH (option, spec->options)
            LIST_PUSH(arena, words, arena_format(arena, "%s=%s", option->key, option->value));
    }
    LIST_PUSH(arena, words, NULL);
    return (char *const *)words.items;
}

static bool spawn(Backend *backend, Arena *arena, Error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL(error, "cannot make a socket: %s", strerror(errno));
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, backend->log, STDERR_FILENO);
    // In a group of its own, the worker does not get the terminal's Ctrl-C and look as if it
    // crashed.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    char *const *words = command_line(arena, backend->spec);
    pid_t leader = 0;
    int code = posix_spawnp(&leader, words[0], &files, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);
    if (code != 0) {
        close(ends[0]);
        return FAIL(error, "cannot run %s: %s", words[0], strerror(code));
    }
    backend->socket = ends[0];
    backend->leader = backend->server = leader;
    return true;
}

static bool start(Backend *backend, Arena *arena, Greeting *greeting, Error *error) {
    if (!spawn(backend, arena, error))
        return false;
    Bytes message = {0};
    Transfer result = receive(backend, arena, wall_seconds() + START_SECONDS, &message);
    if (result == TRANSFER_DONE && greeting_decode(arena, message, greeting, error) &&
        (!greeting->failure || FAIL(error, "%s", greeting->failure))) {
        backend->server = greeting->pid > 0 ? greeting->pid : backend->leader;
        return true;
    }
    const char *end = process_describe_end(arena, stop(backend, result == TRANSFER_CLOSED));
    const char *log = log_tail(backend, arena);
    if (result == TRANSFER_CLOSED)
        error_set(error, "the worker did not start (%s)%s%s", end, log ? ": " : "", log ? log : "");
    else if (result == TRANSFER_BLOATED)
        error_set(error, "the worker needs more than its memory cap to start, or does not speak "
                         "the worker protocol");
    else if (result != TRANSFER_DONE)
        error_set(error, result == TRANSFER_LATE ? "the worker never said that it was ready"
                                                 : "interrupted");
    return false;
}

bool backend_create(const Spec *spec, Limits limits, Backend **created, Error *error) {
    Arena *arena = arena_create(UNLIMITED);
    Backend *backend = NEW(arena, Backend);
    *backend = (Backend){.arena = arena,
                         .inbox = arena_create(UNLIMITED),
                         .spec = spec,
                         .limits = limits,
                         .log = memfd_create("worker-log", MFD_CLOEXEC)};
    const char *timeout = options_find(spec->options, "timeout"),
               *memory = options_find(spec->options, "memory");
    Greeting greeting;
    if ((backend->log >= 0 && fcntl(backend->log, F_SETFL, O_APPEND) == 0) ||
        FAIL(error, "%s", strerror(errno))) {
        if ((!timeout || parse_duration(timeout, &backend->limits.timeout, error)) &&
            (!memory || parse_size(memory, &backend->limits.memory, error)) &&
            start(backend, arena, &greeting, error)) {
            backend->capabilities = greeting.capabilities;
            *created = backend;
            return true;
        }
    }
    backend_destroy(backend);
    return FAIL_IN(error, "backend '%s'", spec->text);
}

void backend_destroy(Backend *backend) {
    if (!backend)
        return;
    if (backend->leader)
        shutdown(backend->socket, SHUT_RDWR);
    stop(backend, true);
    if (backend->log >= 0)
        close(backend->log);
    arena_destroy(backend->inbox);
    arena_destroy(backend->arena);
}

void backend_restart(Backend *backend) {
    // A worker that forks its servers replaces one when it is sent an empty frame.
    ArenaMark mark = arena_mark(backend->arena);
    double deadline = wall_seconds() + backend->limits.timeout;
    Bytes message = {0};
    Greeting greeting;
    Error error;
    if (backend->server != backend->leader &&
        transfer(backend, POLLOUT, &(uint64_t){0}, FRAME_HEADER_SIZE, deadline) == TRANSFER_DONE &&
        receive(backend, backend->arena, deadline, &message) == TRANSFER_DONE &&
        greeting_decode(backend->arena, message, &greeting, &error))
        backend->server = greeting.pid;
    else
        stop(backend, false);
    arena_rewind(backend->arena, mark);
}

const Capabilities *backend_capabilities(const Backend *backend) { return &backend->capabilities; }

Usage backend_usage(const Backend *backend) { return backend->usage; }

static void take_answer(Backend *backend, Arena *arena, Bytes message, size_t run_count,
                        Reply *reply) {
    Greeting greeting;
    Error error;
    if (message_is_greeting(message) && greeting_decode(arena, message, &greeting, &error)) {
        backend->server = greeting.pid;
        *reply = (Reply){STATUS_CRASH, process_describe_end(arena, greeting.end_status)};
    } else if (!reply_decode(arena, message, reply, &error) ||
               (reply->status == STATUS_OK && reply->runs.count != run_count &&
                !backend->capabilities.rewrites &&
                !FAIL(&error, "it has the wrong number of runs"))) {
        stop(backend, false);
        *reply = (Reply){STATUS_CRASH, arena_format(arena, "garbled reply: %s", error.message)};
    }
}

static double patience(const Backend *backend, const Request *request) {
    double timeout = backend->limits.timeout;
    return request->hasty && backend->slowest_seconds > 0
               ? LESSER(timeout, 0.1 + 10 * backend->slowest_seconds)
               : timeout;
}

// A worker that forks its servers replaces one far faster than it starts.
static bool replace_server(Backend *backend, Arena *arena) {
    Bytes message = {0};
    Greeting greeting;
    Error error;
    if (backend->server == backend->leader || getpgid(backend->server) != backend->leader ||
        kill(backend->server, SIGKILL) != 0 ||
        receive(backend, arena, wall_seconds() + 1, &message) != TRANSFER_DONE ||
        !greeting_decode(arena, message, &greeting, &error))
        return false;
    backend->server = greeting.pid;
    return true;
}

bool backend_run(Backend *backend, Arena *arena, const Request *request, Reply *reply,
                 Error *error) {
    Greeting greeting;
    if (request->model.size > MAX_MESSAGE_BYTES)
        return FAIL(
            error,
            "the model with its weights is over protobuf's limit of 2 GiB, and backend '%s' %s",
            backend->spec->text,
            backend->capabilities.reads_files ? "gets only the main graph's by path"
                                              : "takes none by path");
    if (ftruncate(backend->log, 0) != 0 ||
        (!backend->leader && !start(backend, arena, &greeting, error)))
        return FAIL_IN(error, "backend '%s'", backend->spec->text);
    ArenaMark mark = arena_mark(arena);
    Frame frame = request_encode(arena, request);
    Bytes message = {0};
    double began = wall_seconds(), deadline = began + patience(backend, request);
    Transfer result = TRANSFER_DONE;
    for (size_t i = 0; i < frame.count && result == TRANSFER_DONE; i++)
        result =
            transfer(backend, POLLOUT, (void *)frame.items[i].data, frame.items[i].size, deadline);
    arena_rewind(arena, mark);
    if (result == TRANSFER_DONE)
        result = receive(backend, backend->inbox, deadline, &message);
    if (result == TRANSFER_DONE) {
        take_answer(backend, arena, message, request->runs.count, reply);
        reply->wall_seconds =
            reply->wall_seconds > 0 ? reply->wall_seconds : wall_seconds() - began;
        backend->slowest_seconds = GREATER(0.9 * backend->slowest_seconds, wall_seconds() - began);
    } else if (result == TRANSFER_LATE) {
        *reply =
            (Reply){STATUS_HANG, arena_format(arena, "no answer in %g s", backend->limits.timeout)};
        if (!replace_server(backend, arena))
            stop(backend, false);
    } else {
        *reply = (Reply){STATUS_CRASH,
                         process_describe_end(arena, stop(backend, result == TRANSFER_CLOSED))};
        reply->bloated = result == TRANSFER_BLOATED;
        if (reply->bloated)
            reply->message = arena_format(arena, "went over the memory cap of %" PRIu64 " MiB",
                                          backend->limits.memory >> 20);
    }

    arena_reset(backend->inbox);
    if (reply->status >= STATUS_CRASH) {
        reply->log = log_tail(backend, arena);
        reply->worker_seconds = reply->wall_seconds = wall_seconds() - began;
    }
    backend->usage.runtime_seconds += reply->runtime_seconds;
    backend->usage.worker_seconds += reply->worker_seconds;
    return result != TRANSFER_INTERRUPTED || FAIL(error, "interrupted");
}
