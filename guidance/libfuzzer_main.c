// The libFuzzer target. The harness runs each input; see guidance/libfuzzer.h.
#include "guidance/libfuzzer_link.h"

#include <stdint.h>
#include <sys/uio.h>
#include <unistd.h>

__attribute__((section("__libfuzzer_extra_counters"))) static uint8_t counters[LINK_COUNTERS];

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct iovec parts[] = {{"", 1}, {(void *)data, size}};
    if (writev(STDIN_FILENO, parts, 2) < 0 ||
        read(STDIN_FILENO, counters, sizeof counters) != sizeof counters)
        _exit(0);
    return 0;
}
