// A fortified longjmp refuses to change stacks.
#undef _FORTIFY_SOURCE
#include "backends/cuda/emulator/threads.h"

#include "backends/cuda/emulator/shared_memory.h"

#include <glib.h>
#include <sanitizer/common_interface_defs.h>
#include <setjmp.h>
#include <ucontext.h>

// Present only under AddressSanitizer, which must be told of each change of stack.
#pragma weak __sanitizer_start_switch_fiber
#pragma weak __sanitizer_finish_switch_fiber

enum { STACK_BYTES = 1 << 18 };

typedef enum { READY, IN_WARP, AT_BARRIER, ENDED } Progress;

typedef struct {
    ucontext_t start;
    jmp_buf resumption;
    bool started;
    const void *stack;
    size_t stack_size;
    Progress progress;
    WarpInstruction *instruction;
} Fiber;

static Fiber fibers[MOST_THREADS], scheduler, *current, *previous;
static void *lanes[WARP];
static Launch running;

static void arrive(void *fake_stack) {
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(fake_stack, &previous->stack, &previous->stack_size);
}

static void switch_to(Fiber *from, Fiber *to) {
    void *fake_stack = NULL;
    previous = from;
    current = to == &scheduler ? NULL : to;
    threadIdx.x = current ? (unsigned)(to - fibers) : 0;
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

// Each lane hands over to the next, and the last of a warp to the scheduler.
static void wait_as(Progress progress, WarpInstruction *instruction) {
    if (!current)
        emulate_fault("a thread waits in a kernel that was not launched in step");
    current->progress = progress;
    current->instruction = instruction;
    switch_to(current, threadIdx.x % WARP == WARP - 1 ? &scheduler : current + 1);
}

// A fiber serves one thread of every block.
static void run_fiber(void) {
    arrive(NULL);
    for (;;) {
        running.kernel(running.work);
        wait_as(ENDED, NULL);
    }
}

void emulate_barrier(void) { wait_as(AT_BARRIER, NULL); }

void emulate_in_warp(WarpInstruction *instruction, void *operands) {
    unsigned lane = threadIdx.x % WARP;
    lanes[lane] = operands;
    wait_as(IN_WARP, instruction);
    lanes[lane] = NULL;
}

typedef struct {
    long long value;
    unsigned distance;
} Shuffle;

static void shuffle_down(void *const all[WARP]) {
    for (unsigned lane = 0; lane < WARP; lane++) {
        Shuffle *own = all[lane];
        if (lane + own->distance < WARP)
            own->value = ((const Shuffle *)all[lane + own->distance])->value;
    }
}

long long emulate_shuffle_down(long long value, unsigned distance) {
    Shuffle shuffle = {value, distance};
    emulate_in_warp(shuffle_down, &shuffle);
    return shuffle.value;
}

// A warp goes all the way to a barrier before another moves, which shows where one is missing.
static Progress run_warp(Fiber *warp) {
    for (;; warp->instruction(lanes)) {
        switch_to(&scheduler, warp);
        for (int lane = 1; lane < WARP; lane++)
            if (warp[lane].progress != warp->progress ||
                warp[lane].instruction != warp->instruction)
                emulate_fault("some lanes of a warp wait for others that never come");
        if (warp->progress != IN_WARP)
            return warp->progress;
    }
}

static void prepare_fiber(Fiber *fiber) {
    if (fiber->stack)
        return;
    getcontext(&fiber->start);
    fiber->start.uc_stack = (stack_t){.ss_sp = g_malloc(STACK_BYTES), .ss_size = STACK_BYTES};
    fiber->stack = fiber->start.uc_stack.ss_sp;
    fiber->stack_size = STACK_BYTES;
    makecontext(&fiber->start, run_fiber, 0);
}

static void run_block_in_step(void) {
    for (unsigned i = 0; i < running.threads; i++)
        prepare_fiber(&fibers[i]);
    for (Progress progress = READY; progress != ENDED;) {
        progress = run_warp(fibers);
        for (unsigned first = WARP; first < running.threads; first += WARP)
            if (run_warp(&fibers[first]) != progress)
                emulate_fault("some threads of a block wait for others that never come");
    }
}

void emulate_launch(Launch launch) {
    if (!launch.blocks || !launch.threads || launch.threads % WARP || launch.threads > MOST_THREADS)
        emulate_fault("a launch has no threads, too many, or part of a warp");
    running = launch;
    gridDim = (dim3){launch.blocks, 1, 1};
    blockDim = (dim3){launch.threads, 1, 1};
    // Backward, so that a kernel which relies on the order of blocks goes wrong.
    for (blockIdx.x = launch.blocks; blockIdx.x--;) {
        if (launch.in_step) {
            emulate_shared_begin(launch.shared_bytes);
            run_block_in_step();
        }
        for (threadIdx.x = 0; !launch.in_step && threadIdx.x < launch.threads; threadIdx.x++)
            launch.kernel(launch.work);
    }
}
