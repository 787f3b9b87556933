#include "backends/cuda/emulator/shared_memory.h"

#include "backends/cuda/emulator/grid.h"

#include <glib.h>
#include <string.h>

enum { MOST_COPIES = 32, JUNK = 0x7b };

typedef struct {
    char *target;
    const char *source; // NULL for zeros
    unsigned group;
} Copy;

// A ring.
typedef struct {
    Copy copies[MOST_COPIES];
    unsigned started, finished, groups;
} Queue;

static char *memory;
static size_t memory_bytes;
static Queue queues[MOST_THREADS];

void emulate_shared_begin(size_t bytes) {
    for (unsigned i = 0; memory && i < MOST_THREADS; i++)
        if (queues[i].started != queues[i].finished)
            emulate_fault("a block ended with copies under way");
    // Of the exact size, for AddressSanitizer.
    if (bytes != memory_bytes) {
        g_free(memory);
        memory = g_malloc(memory_bytes = bytes);
    }
    if (memory)
        memset(memory, JUNK, bytes);
}

char *emulate_shared_memory(void) { return memory; }

char *emulate_shared_at(size_t offset, size_t size) {
    if (offset & (size - 1) || offset >= memory_bytes || size > memory_bytes - offset)
        emulate_fault("an address in shared memory is misaligned or out of range");
    return memory + offset;
}

void emulate_copy_chunk(char *target, const char *source, bool wanted) {
    Queue *queue = &queues[threadIdx.x];
    if (wanted && (uintptr_t)source % CHUNK_BYTES)
        emulate_fault("the source of a copy is misaligned");
    if (queue->started - queue->finished == MOST_COPIES)
        emulate_fault("a thread has more copies under way than the emulator can hold");
    memset(emulate_shared_at((size_t)(target - memory), CHUNK_BYTES), JUNK, CHUNK_BYTES);
    queue->copies[queue->started++ % MOST_COPIES] =
        (Copy){target, wanted ? source : NULL, queue->groups};
}

void emulate_commit_copies(void) { queues[threadIdx.x].groups++; }

void emulate_await_copies(unsigned groups_left) {
    static const char ZEROS[CHUNK_BYTES];
    Queue *queue = &queues[threadIdx.x];
    for (; queue->finished != queue->started; queue->finished++) {
        const Copy *copy = &queue->copies[queue->finished % MOST_COPIES];
        if (queue->groups - copy->group <= groups_left)
            return;
        memcpy(copy->target, copy->source ? copy->source : ZEROS, CHUNK_BYTES);
    }
}
