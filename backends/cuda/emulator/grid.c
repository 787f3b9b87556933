#include "backends/cuda/emulator/grid.h"

#include <stdio.h>
#include <stdlib.h>

dim3 threadIdx, blockIdx, blockDim, gridDim;

_Noreturn void emulate_fault(const char *message) {
    fprintf(stderr, "emulated device fault: %s\n", message);
    abort();
}
