// The part of CUDA that device/launch.cu uses, for the host, followed by that file itself.
#include "backends/cuda/emulator/threads.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <tgmath.h>

#undef I

typedef enum { cudaSuccess, cudaErrorMemoryAllocation, cudaErrorNoDevice } cudaError_t;
typedef enum { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost } cudaMemcpyKind;
typedef int cudaStream_t;
struct cudaDeviceProp {
    const char *name;
};

static const char *cudaGetErrorString(cudaError_t code) { return "out of memory"; }
static cudaError_t cudaGetLastError(void) { return cudaSuccess; }
static cudaError_t cudaDriverGetVersion(int *version) { return *version = 1, cudaSuccess; }
static cudaError_t cudaGetDeviceCount(int *count) { return *count = 1, cudaSuccess; }
static cudaError_t cudaStreamCreate(cudaStream_t *stream) { return cudaSuccess; }
static cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return cudaSuccess; }

static cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
    properties->name = "(emulated)";
    return cudaSuccess;
}

static cudaError_t cudaMalloc(void **memory, size_t size) {
    *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                   -1, 0);
    return *memory == MAP_FAILED ? cudaErrorMemoryAllocation : cudaSuccess;
}

static cudaError_t cudaMemcpyAsync(void *target, const void *source, size_t size,
                                   cudaMemcpyKind kind, cudaStream_t stream) {
    memcpy(target, source, size);
    return cudaSuccess;
}

// PTX's cvt.rzi clamps to the range of its result. NaN gives zero from float32 to 32 bits, and
// otherwise the top bit alone.
static long double cut_and_clamp(long double value, long double low, long double high,
                                 long double of_nan) {
    return isnan(value) ? of_nan : fminl(fmaxl(truncl(value), low), high);
}

// NOLINTBEGIN(bugprone-reserved-identifier)
#define __float2int_rz(x) ((int32_t)cut_and_clamp(x, INT32_MIN, INT32_MAX, 0))
#define __float2uint_rz(x) ((uint32_t)cut_and_clamp(x, 0, UINT32_MAX, 0))
#define __double2int_rz(x) ((int32_t)cut_and_clamp(x, INT32_MIN, INT32_MAX, INT32_MIN))
#define __double2uint_rz(x) ((uint32_t)cut_and_clamp(x, 0, UINT32_MAX, 0x1p31L))
#define __double2ll_rz(x) ((int64_t)cut_and_clamp(x, INT64_MIN, INT64_MAX, INT64_MIN))
#define __double2ull_rz(x) ((uint64_t)cut_and_clamp(x, 0, UINT64_MAX, 0x1p63L))
#define __float2ll_rz __double2ll_rz
#define __float2ull_rz __double2ull_rz
#define __shared__ static
#define __syncthreads emulate_barrier
#define __shfl_down_sync(mask, value, distance) emulate_shuffle_down(value, distance)
// NOLINTEND(bugprone-reserved-identifier)

#define DEVICE static inline
#define OUT_OF_LINE static
#define KERNEL(name, Work)                                     \
    static void name(const Work *work);                        \
    static void start_##name(const void *work) { name(work); } \
    static void name(const Work *work)
#define LAUNCH(name, grid, block, work) emulate_launch(start_##name, work, grid, block, false)
#define LAUNCH_IN_STEP(name, grid, block, work) \
    emulate_launch(start_##name, work, grid, block, true)
#define THIS_DEVICE cuda_emulator
enum { EMULATED = true };

#include "backends/cuda/device/launch.cu"
