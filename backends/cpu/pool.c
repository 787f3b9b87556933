#include "backends/cpu/pool.h"

#include "support/checked.h"
#include "support/pages.h"

#include <sanitizer/asan_interface.h>
#include <stdlib.h>

enum { CACHE_LINE = 64 };

static size_t capacity_of(int size_class) { return (size_t)CACHE_LINE << size_class; }

static Block *add_block(Pool *pool, int size_class) {
    size_t capacity = capacity_of(size_class);
    void *memory = NULL;
    if (capacity > pool->budget - pool->held ||
        posix_memalign(&memory, CACHE_LINE, CACHE_LINE + capacity))
        return NULL;
    pages_make_huge(memory, capacity);
    Block *block = memory;
    *block = (Block){(char *)memory + CACHE_LINE, .size_class = size_class, .next = pool->all};
    ASAN_POISON_MEMORY_REGION(block->data, capacity);
    pool->held += capacity;
    return pool->all = block;
}

Block *cpu_pool_take(Pool *pool, size_t count, size_t size) {
    size_t bytes = 0;
    if (!checked_multiply(count, size, &bytes) || bytes > capacity_of(SIZE_CLASSES - 1))
        return NULL;
    int size_class = 0;
    while (capacity_of(size_class) < bytes)
        size_class++;
    Block *block = pool->free[size_class];
    if (block)
        pool->free[size_class] = block->next_free;
    else if (!(block = add_block(pool, size_class)))
        return NULL;
    block->references = 1;
    ASAN_UNPOISON_MEMORY_REGION(block->data, bytes);
    return block;
}

void cpu_pool_release(Pool *pool, Block *block) {
    if (!block || --block->references)
        return;
    ASAN_POISON_MEMORY_REGION(block->data, capacity_of(block->size_class));
    block->next_free = pool->free[block->size_class];
    pool->free[block->size_class] = block;
}

void cpu_pool_reclaim(Pool *pool) {
    for (Block *block = pool->all; block; block = block->next) {
        if (block->references) {
            block->references = 1;
            cpu_pool_release(pool, block);
        }
    }
}

void cpu_pool_empty(Pool *pool) {
    while (pool->all) {
        Block *block = pool->all;
        pool->all = block->next;
        free(block);
    }
    *pool = (Pool){pool->budget};
}
