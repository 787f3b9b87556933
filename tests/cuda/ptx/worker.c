// The `cuda` backend on a mock of the CUDA runtime: ptx-worker module=LIBRARY [journal=FILE]
// [OPTION...]
#include "backends/worker.h"
#include "support/checked.h"
#include "tests/cuda/ptx/mock_runtime.h"

#include <stdio.h>
#include <string.h>

extern const Engine CUDA_ENGINE;

int main(int argc, char **argv) {
    Property given[8];
    Options options = {given};
    for (; options.count < COUNT_OF(given) && options.count + 1 < (size_t)argc; options.count++) {
        char *value = argv[options.count + 1];
        given[options.count].key = strsep(&value, "=");
        given[options.count].value = value;
    }
    const char *module = options_find(options, "module"),
               *problem = module ? mock_runtime_load(module, options_find(options, "journal"))
                                 : "it needs module=LIBRARY";
    if (problem) {
        fprintf(stderr, "ptx-worker: %s\n", problem);
        return 2;
    }
    Engine engine = CUDA_ENGINE;
    engine.name = "cuda-ptx";
    return worker_main(&engine, options);
}
