// Threads that share a loop. They start with the first loop that is worth sharing, so a process
// may fork until then. No result depends on how a loop was split.
#pragma once

#include <stddef.h>

typedef struct Threads Threads;
typedef void Share(const void *context, size_t from, size_t to);

// `count` includes the caller's thread.
Threads *cpu_threads_create(int count);
void cpu_threads_destroy(Threads *threads);
size_t cpu_threads_count(const Threads *threads);
size_t cpu_thread_place(void); // of the calling thread, below that count

// Covers [0, count) with calls of `share`. `cost` is roughly the cycles that one item takes.
void cpu_parallel(Threads *threads, size_t count, double cost, Share *share, const void *context);
