// A fortified longjmp refuses to change stacks.
#undef _FORTIFY_SOURCE
#include "backends/cuda/emulator/threads.h"

#include <glib.h>
#include <sanitizer/common_interface_defs.h>
#include <setjmp.h>
#include <stdio.h>
#include <ucontext.h>

// Present only under AddressSanitizer, which must be told of each change of stack.
#pragma weak __sanitizer_start_switch_fiber
#pragma weak __sanitizer_finish_switch_fiber

enum { WARP = 32, MOST_THREADS = 256, STACK_BYTES = 1 << 16 };

typedef enum { READY, AT_SHUFFLE, AT_BARRIER, ENDED } Progress;

typedef struct {
    ucontext_t start;
    jmp_buf resumption;
    bool started;
    const void *stack;
    size_t stack_size;
    Progress progress;
    long long offered, received;
    unsigned distance;
} Fiber;

dim3 threadIdx, blockIdx, blockDim, gridDim;

static Fiber fibers[MOST_THREADS], scheduler, *current;
static void (*running_kernel)(const void *work);
static const void *running_work;

static _Noreturn void fault(const char *message) {
    fprintf(stderr, "emulated device fault: %s\n", message);
    abort();
}

static void arrive(void *fake_stack) {
    bool from_scheduler = current;
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(fake_stack, from_scheduler ? &scheduler.stack : NULL,
                                        from_scheduler ? &scheduler.stack_size : NULL);
}

static void switch_to(Fiber *from, Fiber *to) {
    void *fake_stack = NULL;
    current = to == &scheduler ? NULL : to;
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(&fake_stack, to->stack, to->stack_size);
    from->started = true;
    // Unlike swapcontext, these make no system call.
    if (!_setjmp(from->resumption)) {
        if (to->started)
            _longjmp(to->resumption, 1);
        setcontext(&to->start);
    }
    arrive(fake_stack);
}

static void wait_as(Progress progress) {
    if (!current)
        fault("a thread waits in a kernel that was not launched in step");
    current->progress = progress;
    switch_to(current, &scheduler);
}

// A fiber serves one thread of every block.
static void run_fiber(void) {
    arrive(NULL);
    for (;;) {
        running_kernel(running_work);
        wait_as(ENDED);
    }
}

void emulate_barrier(void) { wait_as(AT_BARRIER); }

long long emulate_shuffle_down(long long value, unsigned distance) {
    Fiber *self = current ? current : &scheduler;
    self->offered = value;
    self->distance = distance;
    wait_as(AT_SHUFFLE);
    return self->received;
}

static unsigned count_at(Progress progress, unsigned from, unsigned to) {
    unsigned count = 0;
    for (unsigned i = from; i < to; i++)
        count += fibers[i].progress == progress;
    return count;
}

// Warps go on before the block does, as they may on a GPU.
static void release_waiting(unsigned count) {
    for (unsigned first = 0; first + WARP <= count; first += WARP) {
        if (count_at(AT_SHUFFLE, first, first + WARP) < WARP)
            continue;
        for (unsigned lane = 0; lane < WARP; lane++) {
            Fiber *fiber = &fibers[first + lane];
            fiber->received = fiber[lane + fiber->distance < WARP ? fiber->distance : 0].offered;
            fiber->progress = READY;
        }
    }
    if (count_at(READY, 0, count))
        return;
    if (count_at(AT_BARRIER, 0, count) < count)
        fault("some threads of a block wait for others that never come");
    for (unsigned i = 0; i < count; i++)
        fibers[i].progress = READY;
}

static dim3 point_in(dim3 extents, unsigned index) {
    return (dim3){index % extents.x, index / extents.x % extents.y, index / extents.x / extents.y};
}

static void prepare_fiber(Fiber *fiber) {
    fiber->progress = READY;
    if (fiber->stack)
        return;
    getcontext(&fiber->start);
    fiber->start.uc_stack = (stack_t){.ss_sp = g_malloc(STACK_BYTES), .ss_size = STACK_BYTES};
    fiber->stack = fiber->start.uc_stack.ss_sp;
    fiber->stack_size = STACK_BYTES;
    makecontext(&fiber->start, run_fiber, 0);
}

static void run_block_in_step(unsigned count) {
    if (count > MOST_THREADS)
        fault("a block has too many threads");
    for (unsigned i = 0; i < count; i++)
        prepare_fiber(&fibers[i]);
    for (;; release_waiting(count)) {
        for (unsigned i = 0; i < count; i++) {
            threadIdx = point_in(blockDim, i);
            if (fibers[i].progress == READY)
                switch_to(&scheduler, &fibers[i]);
        }
        if (count_at(ENDED, 0, count) == count)
            return;
    }
}

void emulate_launch(void (*kernel)(const void *work), const void *work, dim3 grid, dim3 block,
                    bool in_step) {
    unsigned threads = block.x * block.y * block.z, blocks = grid.x * grid.y * grid.z;
    if (!threads || !blocks)
        fault("a launch has no threads");
    running_kernel = kernel;
    running_work = work;
    gridDim = grid;
    blockDim = block;
    // Backward, so that a kernel which relies on the order of blocks goes wrong.
    while (blocks--) {
        blockIdx = point_in(grid, blocks);
        for (unsigned i = 0; !in_step && i < threads; i++) {
            threadIdx = point_in(block, i);
            kernel(work);
        }
        if (in_step)
            run_block_in_step(threads);
    }
}
