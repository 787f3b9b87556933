#include "backends/edges.h"
#include "support/list.h"

enum { MOST_MODULES = 64 };

static struct { uint8_t *begin, *end; } modules[MOST_MODULES];
static size_t module_count;

// Instrumented code calls these by name, and would not load without them.
// NOLINTBEGIN(bugprone-reserved-identifier)
void __sanitizer_cov_8bit_counters_init(uint8_t *begin, uint8_t *end);
void __sanitizer_cov_8bit_counters_init(uint8_t *begin, uint8_t *end) {
    if (module_count == MOST_MODULES || (module_count && modules[module_count - 1].begin == begin))
        return;
    modules[module_count].begin = begin;
    modules[module_count++].end = end;
}

#define IGNORE_HOOK(name)              \
    void __sanitizer_cov_##name(void); \
    void __sanitizer_cov_##name(void) {}
#define IGNORE_SIZES(name) \
    IGNORE_HOOK(name##1) IGNORE_HOOK(name##2) IGNORE_HOOK(name##4) IGNORE_HOOK(name##8)
IGNORE_HOOK(pcs_init)
IGNORE_HOOK(trace_pc_indir)
IGNORE_HOOK(trace_switch)
IGNORE_SIZES(trace_cmp)
IGNORE_SIZES(trace_const_cmp)
__attribute__((weak)) _Thread_local uintptr_t __sancov_lowest_stack;
// NOLINTEND(bugprone-reserved-identifier)

// A sanitizer puts red zones between the counters of functions.
__attribute__((no_sanitize("address"))) static void drain(Buffer *edges) {
    uint32_t index = 0;
    for (size_t i = 0; i < module_count; i++) {
        for (volatile uint8_t *counter = modules[i].begin; counter < modules[i].end;
             counter++, index++) {
            if (*counter && edges)
                buffer_append(edges, &(uint32_t){index << 8 | *counter}, sizeof(uint32_t));
            *counter = 0;
        }
    }
}

void edges_clear(void) { drain(NULL); }

Bytes edges_collect(Arena *arena) {
    Buffer edges = {.arena = arena};
    drain(&edges);
    return buffer_bytes(&edges);
}
