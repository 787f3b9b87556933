#include "backends/blocks.h"

#include "backends/block_starts.h"
#include "support/checked.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { BREAKPOINT = 0xcc };

// Code that only probes and logging reach would trap again and again, and each trap takes as long
// as thousands of instructions. After so many it stays lifted until the next server starts.
enum { MOST_REARMINGS = 4 };

typedef struct {
    atomic_size_t count;
    uint32_t blocks[];
} Log;

static bool enabled;
static BlockStarts starts;
static uint8_t *originals, *rearmings; // the latter are shared by all servers
static Log *hit, *reported;            // of this process; shared by all servers
static size_t lifted;                  // of the reported
static size_t of_start_up;             // of the hit

void blocks_enable(void) { enabled = true; }

size_t blocks_count(void) { return starts.count; }

static uint8_t *place_of(size_t block) { return starts.code + starts.offsets[block]; }

#ifdef __x86_64__
static void on_breakpoint(int number, siginfo_t *cause, void *context) {
    greg_t *next = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    uintptr_t offset = (uintptr_t)*next - 1 - (uintptr_t)starts.code;
    size_t low = 0, high = starts.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(starts.offsets[middle] <= offset ? &low : &high) = middle;
    }
    if (starts.offsets[low] != offset || originals[low] == BREAKPOINT) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    // Two threads may hit one breakpoint.
    if (__atomic_exchange_n(place_of(low), originals[low], __ATOMIC_RELAXED) == BREAKPOINT)
        hit->blocks[hit->count++] = (uint32_t)low;
    --*next;
}

static void catch_breakpoints(void) {
    sigaction(
        SIGTRAP,
        &(struct sigaction){.sa_sigaction = on_breakpoint, .sa_flags = SA_SIGINFO | SA_ONSTACK},
        NULL);
}
#else
static void catch_breakpoints(void) {}
#endif

static void *map(size_t bytes, int sharing) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static Log *map_log(int sharing) {
    return map(sizeof(Log) + starts.count * sizeof(uint32_t), sharing);
}

bool blocks_watch(const void *inside, Error *error) {
    static Arena *arena;
    if (!enabled)
        return true;
    arena = arena_create(UNLIMITED);
    if (!block_starts_find(arena, inside, &starts, error))
        return false;
    starts.count = LESSER(starts.count, MOST_BLOCKS);
    size_t margin = (uintptr_t)starts.code % (size_t)getpagesize();
    // A system that forbids writable code is fuzzed without coverage.
    if (!starts.count || !(hit = map_log(MAP_PRIVATE)) || !(reported = map_log(MAP_SHARED)) ||
        !(rearmings = map(starts.count, MAP_SHARED)) ||
        mprotect(starts.code - margin, starts.size + margin, PROT_READ | PROT_WRITE | PROT_EXEC)) {
        starts.count = 0;
        return true;
    }
    originals = NEW_ARRAY(arena, uint8_t, starts.count);
    catch_breakpoints();
    for (size_t block = 0; block < starts.count; block++) {
        originals[block] = *place_of(block);
        *place_of(block) = BREAKPOINT;
    }
    return true;
}

void blocks_catch_up(void) {
    if (!starts.count)
        return;
    for (; lifted < reported->count; lifted++)
        *place_of(reported->blocks[lifted]) = originals[reported->blocks[lifted]];
    hit->count = of_start_up = reported->count ? 0 : hit->count;
}

void blocks_begin(void) {
    while (starts.count && hit->count > of_start_up) {
        uint32_t block = hit->blocks[--hit->count];
        if (rearmings[block] < MOST_REARMINGS) {
            rearmings[block]++;
            *place_of(block) = BREAKPOINT;
        }
    }
}

Bytes blocks_collect(Arena *arena) {
    if (!starts.count)
        return (Bytes){0};
    size_t count = LESSER((size_t)hit->count, starts.count - reported->count),
           size = count * sizeof(uint32_t);
    memcpy(reported->blocks + reported->count, hit->blocks, size);
    reported->count += count;
    hit->count = of_start_up = 0;
    return (Bytes){arena_copy(arena, hit->blocks, size), size};
}
