#include "backends/cpu/threads.h"

#include "support/checked.h"

#include <glib.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    CYCLES_IN_A_SHARE = 20000,
    // The next loop of a model comes sooner than a sleeping thread wakes.
    TURNS_BEFORE_SLEEP = 2000,
};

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
    size_t items, items_in_a_share;
    atomic_size_t next_item;
};

static void take_shares(Threads *threads) {
    size_t size = threads->items_in_a_share, from = 0;
    while ((from = atomic_fetch_add(&threads->next_item, size)) < threads->items)
        threads->share(threads->context, from, LESSER(from + size, threads->items));
}

static unsigned await_round(Threads *threads, unsigned seen) {
    for (int turn = 0; turn < TURNS_BEFORE_SLEEP && threads->round == seen; turn++)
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
    *threads = (Threads){count, 0, g_new(pthread_t, count), PTHREAD_MUTEX_INITIALIZER,
                         PTHREAD_COND_INITIALIZER};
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
    g_free(threads);
}

int cpu_threads_count(const Threads *threads) { return threads->count; }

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
    threads->items = count;
    threads->items_in_a_share = items_in_a_share;
    threads->next_item = 0;
    announce(threads, 1);
    take_shares(threads);
    threads->round++;
    while (threads->inside)
        sched_yield();
}
