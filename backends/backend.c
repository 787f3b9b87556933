#include "backends/backend.h"

#include "backends/connection.h"
#include "backends/worker.h"
#include "model/map.h"
#include "model/onnx_file.h"
#include "support/checked.h"
#include "support/clock.h"
#include "support/process.h"
#include "support/process_group.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { START_SECONDS = 120, HISTORY_BYTES = 2 << 20, SIGNAL_MILLISECONDS = 300 };

struct Backend {
    Arena *arena, *inbox;
    const Spec *spec;
    double timeout;
    Capabilities capabilities;
    Usage usage;
    double slowest_seconds; // of the recent answers, and at first of its start
    Connection connection;
    // The requests that the present process has served. The newer part comes last.
    struct History {
        Arena *arena;
        Messages requests;
    } history[2];
};

static void forget_older_requests(Backend *backend) {
    Arena *arena = backend->history[0].arena;
    arena_reset(arena);
    backend->history[0] = backend->history[1];
    backend->history[1] = (struct History){arena};
}

static void note_server(Backend *backend, int pid) {
    connection_set_server(&backend->connection, pid > 0 ? pid : backend->connection.leader);
    forget_older_requests(backend);
    forget_older_requests(backend);
}

static void remember(Backend *backend, Frame frame) {
    if (arena_mark(backend->history[1].arena).used > HISTORY_BYTES)
        forget_older_requests(backend);
    struct History *newer = &backend->history[1];
    if (frame_size(frame) < HISTORY_BYTES)
        LIST_PUSH(newer->arena, newer->requests, frame_message(newer->arena, frame));
}

// The last of them is the one in hand, if it was small.
static Messages requests_before(const Backend *backend, Arena *arena, bool small) {
    Messages all = {0};
    for (size_t i = 0; i < COUNT_OF(backend->history); i++)
        FOR_EACH (request, backend->history[i].requests)
            LIST_PUSH(arena, all,
                      (Bytes){arena_copy(arena, request->data, request->size), request->size});
    all.count -= small && all.count;
    return all;
}

static bool fail_unframed(Arena *arena, Bytes text, Error *error) {
    return FAIL(error,
                "the worker wrote '%s' on standard output, which is for the worker protocol alone; "
                "make it print on standard error",
                text_printable(arena, arena_copy(arena, text.data, text.size)));
}

static bool start(Backend *backend, Arena *arena, Greeting *greeting, Error *error) {
    Connection *connection = &backend->connection;
    if (!connection_open(connection, arena, backend->spec, error))
        return false;
    Bytes message = {0};
    Transfer result =
        connection_receive(connection, arena, wall_seconds() + START_SECONDS, &message);
    if (result == TRANSFER_DONE && greeting_decode(arena, message, greeting, error) &&
        (!greeting->failure || FAIL(error, "%s", greeting->failure))) {
        note_server(backend, greeting->pid);
        return true;
    }
    const char *end =
        process_describe_end(arena, connection_close(connection, result == TRANSFER_CLOSED));
    const char *log = connection_log(connection, arena);
    if (result == TRANSFER_UNFRAMED)
        return fail_unframed(arena, message, error);
    if (result == TRANSFER_CLOSED)
        error_set(error, "the worker did not start (%s)%s%s", end, log ? ": " : "", log ? log : "");
    else if (result == TRANSFER_BLOATED)
        error_set(error, "the worker needs more than its memory cap to start");
    else if (result == TRANSFER_LATE)
        error_set(error, "the worker never said that it was ready");
    else if (result != TRANSFER_DONE)
        error_set(error,
                  interrupted_by_signal() ? "interrupted" : "the time was up before it was ready");
    return false;
}

bool backend_create(const Spec *spec, Limits limits, Backend **created, Error *error) {
    Arena *arena = arena_create(UNLIMITED);
    Backend *backend = NEW(arena, Backend);
    int log = memfd_create("worker-log", MFD_CLOEXEC);
    *backend = (Backend){.arena = arena,
                         .inbox = arena_create(UNLIMITED),
                         .spec = spec,
                         .timeout = limits.timeout,
                         .connection = {.log = log,
                                        .memory = limits.memory,
                                        .watches_blocks = limits.watches_blocks},
                         .history = {{arena_create(UNLIMITED)}, {arena_create(UNLIMITED)}}};
    const char *timeout = options_find(spec->options, "timeout"),
               *memory = options_find(spec->options, "memory");
    Greeting greeting;
    double began = wall_seconds();
    if (((log >= 0 && fcntl(log, F_SETFL, O_APPEND) == 0) || FAIL(error, "%s", strerror(errno))) &&
        (!timeout || parse_duration(timeout, &backend->timeout, error)) &&
        (!memory || parse_size(memory, &backend->connection.memory, error)) &&
        start(backend, arena, &greeting, error)) {
        backend->capabilities = greeting.capabilities;
        backend->slowest_seconds = wall_seconds() - began;
        *created = backend;
        return true;
    }
    backend_destroy(backend);
    return FAIL_IN(error, "backend '%s'", spec->text);
}

void backend_destroy(Backend *backend) {
    if (!backend)
        return;
    // Once a worker has ended, nothing tells which processes it had started.
    int leader = backend->connection.leader;
    bool alone = leader && process_group_size(leader, leader, SIZE_MAX).members <=
                               (backend->connection.server != leader);
    if (alone)
        shutdown(backend->connection.socket, SHUT_RDWR);
    connection_close(&backend->connection, alone);
    if (backend->connection.log >= 0)
        close(backend->connection.log);
    for (size_t i = 0; i < COUNT_OF(backend->history); i++)
        arena_destroy(backend->history[i].arena);
    arena_destroy(backend->inbox);
    arena_destroy(backend->arena);
}

static bool await_next_server(Backend *backend, double deadline) {
    Bytes message = {0};
    Greeting greeting;
    Error error;
    bool greeted = connection_receive(&backend->connection, backend->inbox, deadline, &message) ==
                       TRANSFER_DONE &&
                   greeting_decode(backend->inbox, message, &greeting, &error);
    if (greeted)
        note_server(backend, greeting.pid);
    arena_reset(backend->inbox);
    return greeted;
}

void backend_restart(Backend *backend) {
    // A worker that forks its servers replaces one when it is sent an empty frame.
    Connection *connection = &backend->connection;
    double deadline = wall_seconds() + backend->timeout;
    Frame empty = {&(Bytes){(const uint8_t[FRAME_HEADER_SIZE]){0}, FRAME_HEADER_SIZE}, 1};
    if (connection->server == connection->leader ||
        connection_send(connection, empty, deadline) != TRANSFER_DONE ||
        !await_next_server(backend, deadline))
        connection_close(connection, false);
}

// That is far faster than a new start, but would leave the server's own children running.
static bool replace_server(Backend *backend) {
    const Connection *connection = &backend->connection;
    return connection->server != connection->leader &&
           getpgid(connection->server) == connection->leader &&
           process_group_size(connection->leader, connection->leader, SIZE_MAX).members == 1 &&
           kill(connection->server, SIGKILL) == 0 && await_next_server(backend, wall_seconds() + 1);
}

const Capabilities *backend_capabilities(const Backend *backend) { return &backend->capabilities; }

Usage backend_usage(const Backend *backend) { return backend->usage; }

typedef struct {
    Arena *arena;
    const Request *request;
    Reply *reply;
    bool small;     // it is in the history
    int end_status; // of a process that ended
} Exchange;

static void note_end(const Backend *backend, Exchange *exchange, int status) {
    exchange->end_status = status;
    *exchange->reply =
        (Reply){.status = STATUS_CRASH,
                .message = process_describe_end(exchange->arena, status),
                .earlier = requests_before(backend, exchange->arena, exchange->small)};
}

static void take_answer(Backend *backend, Exchange *exchange, Bytes message) {
    Arena *arena = exchange->arena;
    Reply *reply = exchange->reply;
    Greeting greeting;
    Error error;
    if (message_is_greeting(message) && greeting_decode(arena, message, &greeting, &error)) {
        note_end(backend, exchange, greeting.end_status);
        note_server(backend, greeting.pid);
    } else if (!reply_decode(arena, message, reply, &error) ||
               (reply->status == STATUS_OK && reply->runs.count != exchange->request->runs.count &&
                !backend->capabilities.rewrites && !reply->failure &&
                !FAIL(&error, "it has the wrong number of runs"))) {
        connection_close(&backend->connection, false);
        *reply = (Reply){STATUS_CRASH, arena_format(arena, "garbled reply: %s", error.message)};
    }
}

static void take_silence(Backend *backend, Exchange *exchange, Transfer result) {
    Reply *reply = exchange->reply;
    if (result == TRANSFER_LATE) {
        *reply = (Reply){STATUS_HANG,
                         arena_format(exchange->arena, "no answer in %g s", backend->timeout)};
        if (!replace_server(backend))
            connection_close(&backend->connection, false);
        return;
    }
    note_end(backend, exchange, connection_close(&backend->connection, result == TRANSFER_CLOSED));
    reply->bloated = result == TRANSFER_BLOATED;
    if (reply->bloated)
        reply->message =
            arena_format(exchange->arena, "went over the memory cap of %" PRIu64 " MiB",
                         backend->connection.memory >> 20);
}

static double patience(const Backend *backend, const Request *request) {
    double least = backend->capabilities.compiles ? 5 : request->lenient ? 1 : 0.1;
    double likely = least + 10 * backend->slowest_seconds;
    return request->hasty ? LESSER(backend->timeout, likely + request->work_seconds)
                          : backend->timeout;
}

// The case's own arena may have spent its budget, and could then not take the greeting.
static bool start_again(Backend *backend, Error *error) {
    Arena *arena = arena_create(UNLIMITED);
    Greeting greeting;
    bool started = start(backend, arena, &greeting, error);
    arena_destroy(arena);
    return started;
}

static bool run_exchange(Backend *backend, Exchange *exchange, Error *error) {
    Connection *connection = &backend->connection;
    Arena *arena = exchange->arena;
    Reply *reply = exchange->reply;
    if (ftruncate(connection->log, 0) != 0)
        return FAIL(error, "%s", strerror(errno));
    if (!connection->leader && !start_again(backend, error))
        return false;
    ArenaMark mark = arena_mark(arena);
    Frame frame = request_encode(arena, exchange->request);
    exchange->small = frame_size(frame) < HISTORY_BYTES;
    remember(backend, frame);
    double began = wall_seconds(), deadline = began + patience(backend, exchange->request);
    Transfer result = connection_send(connection, frame, deadline);
    arena_rewind(arena, mark);
    Bytes message = {0};
    if (result == TRANSFER_DONE)
        result = connection_receive(connection, backend->inbox, deadline, &message);
    // A worker that answers quickly is never watched while it works.
    if (result == TRANSFER_DONE && connection_is_bloated(connection))
        result = TRANSFER_BLOATED;
    double seconds = wall_seconds() - began;
    bool framed = result != TRANSFER_UNFRAMED || fail_unframed(arena, message, error);
    if (result == TRANSFER_DONE) {
        take_answer(backend, exchange, message);
        backend->slowest_seconds = GREATER(0.9 * backend->slowest_seconds, seconds);
    } else {
        take_silence(backend, exchange, result);
    }
    arena_reset(backend->inbox);
    reply->wall_seconds = reply->wall_seconds > 0 ? reply->wall_seconds : seconds;
    if (reply->status >= STATUS_CRASH) {
        reply->log = connection_log(connection, arena);
        reply->worker_seconds = seconds;
    }
    if (reply->spent)
        backend_restart(backend);
    backend->usage.runtime_seconds += reply->runtime_seconds;
    backend->usage.worker_seconds += reply->worker_seconds;
    return framed && (!reply->failure || FAIL(error, "%s", reply->failure));
}

// These signals come from a scheduler or a user, who may reach the worker before the harness.
static bool was_told_to_stop(int status) {
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128;
    return number == SIGTERM || number == SIGINT || number == SIGHUP;
}

static bool is_limited(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

// With a small model, an allocation that fails is one that should never have been asked for.
static bool ran_out_of_memory(const Backend *backend, const Exchange *exchange) {
    const Reply *reply = exchange->reply;
    if (WIFEXITED(exchange->end_status) && WEXITSTATUS(exchange->end_status) == EXIT_NO_MEMORY)
        return backend->spec->engine;
    if (exchange->small || !(is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA)))
        return false;
    const char *words = reply->log ? reply->log : reply->message;
    FOR_EACH (run, reply->runs)
        words = words ? words : run->message;
    return words && g_regex_match_simple("bad_alloc|MemoryError|out of memory|failed to allocate",
                                         words, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool feeds_maps(const Request *request) {
    FOR_EACH (feeds, request->runs)
        FOR_EACH (feed, *feeds)
            if (value_has_maps(&feed->value))
                return true;
    return false;
}

bool backend_run(Backend *backend, Arena *arena, const Request *request, Reply *reply,
                 Error *error) {
    if (request->model.size > MAX_MESSAGE_BYTES)
        return FAIL(
            error,
            "the model with its weights is over protobuf's limit of 2 GiB, and backend '%s' %s",
            backend->spec->text,
            backend->capabilities.reads_files ? "gets only the main graph's by path"
                                              : "takes none by path");
    if (!backend->capabilities.takes_maps && feeds_maps(request)) {
        *reply = (Reply){STATUS_UNSUPPORTED, "the backend takes no maps as inputs"};
        return true;
    }
    Exchange exchange = {.arena = arena, .request = request, .reply = reply};
    *reply = (Reply){0};
    bool ran = run_exchange(backend, &exchange, error);
    if (ran && was_told_to_stop(exchange.end_status)) {
        for (int waited = 0; waited < SIGNAL_MILLISECONDS && !interrupted(); waited++)
            usleep(1000);
        ran = interrupted() || run_exchange(backend, &exchange, error);
    }
    if (ran && ran_out_of_memory(backend, &exchange))
        ran = FAIL(error, "its worker ran out of memory; raise the job's limit");
    if (interrupted() && (!ran || reply->status == STATUS_CRASH))
        return FAIL(error, "interrupted");
    return ran || FAIL_IN(error, "backend '%s'", backend->spec->text);
}
