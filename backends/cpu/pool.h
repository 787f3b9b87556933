// The buffers of a run. One that its last reader has released serves the next tensor of like size,
// most recent first, so that a long graph works in a few buffers that stay in the cache.
#pragma once

#include <stddef.h>

typedef struct Block {
    void *data; // aligned to a cache line
    size_t references;
    int size_class;
    struct Block *next_free, *next;
} Block;

enum { SIZE_CLASSES = 48 };

// Start one with `Pool pool = {.budget = bytes}`.
typedef struct {
    size_t budget, held;
    Block *all, *free[SIZE_CLASSES];
} Pool;

// With one reference, and not zeroed. NULL beyond the budget.
Block *cpu_pool_take(Pool *pool, size_t count, size_t size);
void cpu_pool_release(Pool *pool, Block *block); // accepts NULL

// Makes every block free, whoever holds it.
void cpu_pool_reclaim(Pool *pool);
void cpu_pool_empty(Pool *pool);
