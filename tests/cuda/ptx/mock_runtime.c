// It builds without CUDA's headers, so it declares the little that it needs of them.
#include "tests/cuda/ptx/mock_runtime.h"

#include "backends/cuda/emulator/allocation.h"
#include "backends/cuda/emulator/threads.h"
#include "support/checked.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum { SUCCESS, INVALID_VALUE, NO_MEMORY, INVALID_CONFIGURATION = 9, INVALID_FUNCTION = 98 };
enum { HOST_TO_DEVICE = 1, ALLOW_SHARED_BYTES = 8 };
enum { PLAIN_SHARED_BYTES = 48 << 10, MOST_JUNK = 1 << 24 };

typedef struct {
    const void *stub;
    const char *name;
    size_t shared_bytes;
} Kernel;

// The start of cudaFuncAttributes.
typedef struct {
    size_t shared_bytes, constant_bytes, local_bytes;
    int most_threads, registers, ptx_version;
} Attributes;

static Kernel kernels[32];
static size_t kernel_count;
static void *module;
static int architecture;
static FILE *journal;

const char *mock_runtime_load(const char *library, const char *journal_path) {
    if (!(journal = fopen(journal_path ? journal_path : "/dev/null", "ae")))
        return "the journal cannot be written";
    if (journal_path)
        setlinebuf(journal);
    const int *target = (module = dlopen(library, RTLD_NOW)) ? dlsym(module, "ptx_target") : NULL;
    architecture = target ? *target : 0;
    return target ? NULL : dlerror();
}

static Kernel *kernel_of(const void *stub) {
    for (size_t i = 0; i < kernel_count; i++)
        if (kernels[i].stub == stub)
            return &kernels[i];
    emulate_fault("a kernel was never registered");
}

// NOLINTBEGIN(bugprone-reserved-identifier)
void *__cudaRegisterFatBinary(void *binary) { return binary; }
void __cudaRegisterFatBinaryEnd(void *handle) {}
void __cudaUnregisterFatBinary(void *handle) {}
char __cudaInitModule(void *handle) { return 1; }

void __cudaRegisterFunction(void *handle, const void *stub, const char *symbol, const char *name) {
    if (kernel_count < COUNT_OF(kernels))
        kernels[kernel_count++] = (Kernel){stub, name, PLAIN_SHARED_BYTES};
}

// The stubs that <<< >>> would call refer to these.
int __cudaPopCallConfiguration(void) { return INVALID_FUNCTION; }
int __cudaGetKernel(void) { return INVALID_FUNCTION; }
int __cudaLaunchKernel(void) { return INVALID_FUNCTION; }
// NOLINTEND(bugprone-reserved-identifier)

const char *cudaGetErrorString(int code) {
    return code == NO_MEMORY               ? "out of memory"
           : code == INVALID_FUNCTION      ? "the module lacks a kernel"
           : code == INVALID_CONFIGURATION ? "a launch has too many threads"
                                           : "a kernel asks for too much shared memory";
}

int cudaDriverGetVersion(int *version) { return *version = 1, SUCCESS; }
int cudaGetDeviceCount(int *count) { return *count = 1, SUCCESS; }
int cudaStreamCreate(void **stream) { return SUCCESS; }
int cudaStreamSynchronize(void *stream) { return SUCCESS; }

// The name comes first.
int cudaGetDeviceProperties(char *properties, int device) {
    snprintf(properties, 64, "(PTX for compute %d on the host, no GPU)", architecture);
    return SUCCESS;
}

int cudaGetDeviceProperties_v2(char *properties, int device) {
    return cudaGetDeviceProperties(properties, device);
}

int cudaFuncGetAttributes(Attributes *attributes, const void *stub) {
    attributes->ptx_version = architecture;
    return SUCCESS;
}

// Of the chips that run code for compute 80 or later, the smallest has 99 KiB for a block.
int cudaFuncSetAttribute(const void *stub, int attribute, int value) {
    if (attribute != ALLOW_SHARED_BYTES || value > (architecture < 80 ? 64 : 99) << 10)
        return INVALID_VALUE;
    kernel_of(stub)->shared_bytes = (size_t)value;
    return SUCCESS;
}

int cudaMalloc(void **memory, size_t size) {
    if (!(*memory = emulate_allocate(size)))
        return NO_MEMORY;
    fprintf(journal, "allocate %zu\n", size);
    memset(*memory, 0x7b, LESSER(size, MOST_JUNK));
    return SUCCESS;
}

int cudaFree(void *memory) { return emulate_release(memory), SUCCESS; }

int cudaMemsetAsync(void *target, int byte, size_t size, void *stream) {
    return memset(target, byte, size), SUCCESS;
}

int cudaMemcpyAsync(void *target, const void *source, size_t size, int kind, void *stream) {
    fprintf(journal, "%s %zu\n", kind == HOST_TO_DEVICE ? "upload" : "download", size);
    return memcpy(target, source, size), SUCCESS;
}

int cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
                     void *stream) {
    const Kernel *kernel = kernel_of(stub);
    const TranslatedKernel *translated = dlsym(module, kernel->name);
    if (!translated)
        return INVALID_FUNCTION;
    if (shared_bytes > kernel->shared_bytes)
        return INVALID_VALUE;
    if (block.x > translated->most_threads)
        return INVALID_CONFIGURATION;
    fprintf(journal, "%s %u\n", kernel->name, grid.x);
    emulate_launch((Launch){.kernel = translated->run,
                            .work = arguments[0],
                            .blocks = grid.x,
                            .threads = block.x,
                            .shared_bytes = shared_bytes,
                            .in_step = translated->waits});
    return SUCCESS;
}
