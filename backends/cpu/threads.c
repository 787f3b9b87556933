#include "backends/cpu/threads.h"

#include "support/checked.h"

#include <glib.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    CYCLES_IN_A_SHARE = 8000,
    // The next loop of a model comes sooner than a sleeping thread wakes.
    TURNS_BEFORE_SLEEP = 2000,
    LOOKS_IN_A_TURN = 1000,
};

// Each thread starts on a range of its own, so that it meets the data that it wrote in the loop
// before. Then it helps with the others.
typedef struct {
    atomic_size_t next;
    size_t end;
    char apart[128]; // from the next one's cache line
} Range;

static _Thread_local size_t place;

struct Threads {
    int count, started;
    pthread_t *helpers;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    atomic_uint round; // odd while a loop is open to helpers
    atomic_int inside; // helpers that may be reading the loop
    atomic_bool stopping;
    Share *share;
    const void *context;
    size_t items_in_a_share;
    Range *ranges;
    atomic_size_t places_taken;
};

static void take_shares(Threads *threads) {
    size_t size = threads->items_in_a_share, count = (size_t)threads->count, from = 0;
    for (size_t turn = 0; turn < count; turn++) {
        Range *range = &threads->ranges[(place + turn) % count];
        while ((from = atomic_fetch_add(&range->next, size)) < range->end)
            threads->share(threads->context, from, LESSER(from + size, range->end));
    }
}

static unsigned await_round(Threads *threads, unsigned seen) {
    for (int look = 1; look < TURNS_BEFORE_SLEEP * LOOKS_IN_A_TURN && threads->round == seen;
         look++)
        if (look % LOOKS_IN_A_TURN == 0)
            sched_yield();
    if (threads->round == seen) {
        pthread_mutex_lock(&threads->lock);
        while (threads->round == seen)
            pthread_cond_wait(&threads->wake, &threads->lock);
        pthread_mutex_unlock(&threads->lock);
    }
    return threads->round;
}

static void *help(void *argument) {
    Threads *threads = argument;
    place = ++threads->places_taken;
    for (unsigned round = 0; !threads->stopping;) {
        round = await_round(threads, round);
        threads->inside++;
        if (round % 2 && threads->round == round)
            take_shares(threads);
        threads->inside--;
    }
    return NULL;
}

static void announce(Threads *threads, unsigned rounds) {
    pthread_mutex_lock(&threads->lock);
    threads->round += rounds;
    pthread_cond_broadcast(&threads->wake);
    pthread_mutex_unlock(&threads->lock);
}

Threads *cpu_threads_create(int count) {
    Threads *threads = g_new(Threads, 1);
    *threads = (Threads){.count = count,
                         .helpers = g_new(pthread_t, count),
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .wake = PTHREAD_COND_INITIALIZER,
                         .ranges = g_new0(Range, count)};
    return threads;
}

void cpu_threads_destroy(Threads *threads) {
    if (!threads)
        return;
    threads->stopping = true;
    announce(threads, 2);
    for (int i = 0; i < threads->started; i++)
        pthread_join(threads->helpers[i], NULL);
    g_free(threads->helpers);
    g_free(threads->ranges);
    g_free(threads);
}

size_t cpu_threads_count(const Threads *threads) { return (size_t)threads->count; }

size_t cpu_thread_place(void) { return place; }

void cpu_parallel(Threads *threads, size_t count, double cost, Share *share, const void *context) {
    size_t items_in_a_share = (size_t)(CYCLES_IN_A_SHARE / (cost + 1e-3)) + 1;
    if (threads->count == 1 || count < 2 * items_in_a_share) {
        share(context, 0, count);
        return;
    }
    // If the system refuses a thread, those that it gave do all the work.
    while (threads->started < threads->count - 1 &&
           !pthread_create(&threads->helpers[threads->started], NULL, help, threads))
        threads->started++;
    threads->share = share;
    threads->context = context;
    threads->items_in_a_share = items_in_a_share;
    for (size_t i = 0, parts = (size_t)threads->count; i < parts; i++) {
        threads->ranges[i].next = count * i / parts;
        threads->ranges[i].end = count * (i + 1) / parts;
    }
    announce(threads, 1);
    take_shares(threads);
    threads->round++;
    for (unsigned look = 1; threads->inside; look++)
        if (look % LOOKS_IN_A_TURN == 0)
            sched_yield();
}
