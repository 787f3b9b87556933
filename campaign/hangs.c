#include "campaign/hangs.h"

#include "support/process.h"

#include <glib.h>
#include <pthread.h>

// With more, the backend is slow or hangs often, and its jobs had better wait.
enum { MOST_WAITING = 32 };

typedef struct {
    Arena *arena; // NULL at the end of the queue
    Unfinished hang;
} Waiting;

struct Hangs {
    const Settings *settings;
    Ledger *ledger;
    double deadline;
    GAsyncQueue *queue;
    pthread_mutex_t lock; // guards the next two
    pthread_t thread;
    bool started, failed;
    Statistics statistics;
    Error error;
};

Hangs *hangs_create(const Settings *settings, Ledger *ledger, double deadline) {
    Hangs hangs = {.settings = settings,
                   .ledger = ledger,
                   .deadline = deadline,
                   .queue = g_async_queue_new(),
                   .lock = PTHREAD_MUTEX_INITIALIZER};
    return g_memdup2(&hangs, sizeof hangs);
}

static void *confirm_each(void *argument) {
    Hangs *hangs = argument;
    Job job;
    bool going = job_open(&job, hangs->settings, hangs->ledger, NULL, &hangs->error);
    job.investigation.deadline = hangs->deadline;
    for (Waiting *next; (next = g_async_queue_pop(hangs->queue))->arena;) {
        going = going && !interrupted() &&
                job_take_up(&job, next->hang, true, &(bool){false}, &hangs->error);
        if (!going)
            ledger_leave(hangs->ledger, next->hang, NULL);
        arena_destroy(next->arena);
    }
    hangs->failed = !going && !interrupted();
    if (!hangs->failed && job.leads)
        job_count_time(&job);
    hangs->statistics = job.statistics;
    job_close(&job);
    return NULL;
}

bool hangs_take(void *context, Unfinished hang) {
    Hangs *hangs = context;
    pthread_mutex_lock(&hangs->lock);
    hangs->started = hangs->started || !pthread_create(&hangs->thread, NULL, confirm_each, hangs);
    bool takes = hangs->started && g_async_queue_length(hangs->queue) < MOST_WAITING;
    pthread_mutex_unlock(&hangs->lock);
    if (!takes)
        return false;
    Arena *arena = arena_create(UNLIMITED);
    hang.backend = arena_string(arena, hang.backend);
    hang.model.data = arena_copy(arena, hang.model.data, hang.model.size);
    g_async_queue_push(hangs->queue, CLONE(arena, (&(Waiting){arena, hang})));
    return true;
}

bool hangs_finish(Hangs *hangs, Statistics *statistics, Error *error) {
    Waiting end = {0};
    if (hangs->started) {
        g_async_queue_push(hangs->queue, &end);
        pthread_join(hangs->thread, NULL);
    }
    statistics->cpu_seconds += hangs->statistics.cpu_seconds;
    statistics->backend_cpu_seconds += hangs->statistics.backend_cpu_seconds;
    bool done = !hangs->failed || FAIL(error, "%s", hangs->error.message);
    g_async_queue_unref(hangs->queue);
    g_free(hangs);
    return done;
}
