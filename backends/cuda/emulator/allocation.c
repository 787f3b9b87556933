#include "backends/cuda/emulator/allocation.h"

#include "backends/cuda/device/work.h"

#include <sys/mman.h>

enum { PAGE = 1 << 16 }; // a multiple of every real one

// The first page has room for the size, which is kept just before the memory.
static size_t open_bytes(size_t size) { return (size / PAGE + 2) * PAGE; }
static size_t offset_of(size_t size) {
    return (open_bytes(size) - size) / CHUNK_BYTES * CHUNK_BYTES;
}

void *emulate_allocate(size_t size) {
    char *start = mmap(NULL, open_bytes(size) + PAGE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED || mprotect(start + open_bytes(size), PAGE, PROT_NONE) != 0)
        return NULL;
    size_t *memory = (size_t *)(start + offset_of(size));
    memory[-1] = size;
    return memory;
}

void emulate_release(void *memory) {
    size_t size = ((size_t *)memory)[-1];
    munmap((char *)memory - offset_of(size), open_bytes(size) + PAGE);
}
