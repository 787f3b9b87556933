// Memory for large arrays.
#pragma once

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

// A real model's tensors come and go by the hundred. By default each would be fresh pages.
static inline void pages_reuse(void) {
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT32_MAX);
}

// Fresh small pages would cost more than the arithmetic that fills them.
static inline void pages_make_huge(char *memory, size_t bytes) {
    const size_t huge_page = 2 << 20;
    size_t skipped = -(uintptr_t)memory % huge_page;
    if (memory && bytes >= skipped + huge_page)
        madvise(memory + skipped, (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
}

// Zeroed, and for free(). NULL if there is none.
static inline void *pages_allocate(size_t bytes) {
    char *memory = calloc(bytes, 1);
    pages_make_huge(memory, bytes);
    return memory;
}
