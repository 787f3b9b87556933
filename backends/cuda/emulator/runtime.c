// The part of CUDA that device/launch.cu uses, for the host, followed by that file itself.
#include "backends/cuda/emulator/allocation.h"
#include "backends/cuda/emulator/instructions.h"

#include <string.h>
#include <tgmath.h>

#undef I

typedef enum { cudaSuccess, cudaErrorMemoryAllocation, cudaErrorNoDevice } cudaError_t;
typedef enum { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost } cudaMemcpyKind;
typedef enum { cudaFuncAttributeMaxDynamicSharedMemorySize } cudaFuncAttribute;
typedef int cudaStream_t;
struct cudaDeviceProp {
    const char *name;
};
struct cudaFuncAttributes {
    int ptxVersion;
};

static const char *cudaGetErrorString(cudaError_t code) { return "out of memory"; }
static cudaError_t cudaDriverGetVersion(int *version) { return *version = 1, cudaSuccess; }
static cudaError_t cudaGetDeviceCount(int *count) { return *count = 1, cudaSuccess; }
static cudaError_t cudaStreamCreate(cudaStream_t *stream) { return cudaSuccess; }
static cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return cudaSuccess; }

static cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
    properties->name = "(emulated)";
    return cudaSuccess;
}

static cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes,
                                         const void *kernel) {
    attributes->ptxVersion = ARCHITECTURE;
    return cudaSuccess;
}

static cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute which, int value) {
    return cudaSuccess;
}

static cudaError_t cudaMalloc(void **memory, size_t size) {
    *memory = emulate_allocate(size);
    return *memory ? cudaSuccess : cudaErrorMemoryAllocation;
}

static cudaError_t cudaFree(void *memory) { return emulate_release(memory), cudaSuccess; }

static cudaError_t cudaMemsetAsync(void *target, int byte, size_t size, cudaStream_t stream) {
    memset(target, byte, size);
    return cudaSuccess;
}

static cudaError_t cudaMemcpyAsync(void *target, const void *source, size_t size,
                                   cudaMemcpyKind kind, cudaStream_t stream) {
    memcpy(target, source, size);
    return cudaSuccess;
}

static cudaError_t start_kernel(const void *kernel, const void *work, dim3 grid, dim3 block,
                                size_t shared_bytes, cudaStream_t stream, bool in_step) {
    emulate_launch((Launch){.kernel = (void (*)(const void *))kernel,
                            .work = work,
                            .blocks = grid.x,
                            .threads = block.x,
                            .shared_bytes = shared_bytes,
                            .in_step = in_step});
    return cudaSuccess;
}

#define DEVICE static inline
#define OUT_OF_LINE static
#define UNROLLED
#define ROLLED
#define KERNEL(name, Work)                                     \
    static void name(const Work *work);                        \
    static void start_##name(const void *work) { name(work); } \
    static void name(const Work *work)
#define BOUNDED_KERNEL(name, Work, threads) KERNEL(name, Work)
#define THIS_DEVICE cuda_emulator
enum { EMULATED = true };

#include "backends/cuda/device/launch.cu"
