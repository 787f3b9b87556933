// Opens the device and launches the kernels. The emulator includes this file as C.
#include "backends/cuda/device/work.h"

#ifdef __CUDACC__
#define DEVICE static __device__ inline
#define OUT_OF_LINE static __device__ __noinline__
#define KERNEL(name, Work)                                                                  \
    DEVICE void name(const Work *work);                                                     \
    static __global__ void start_##name(const __grid_constant__ Work work) { name(&work); } \
    DEVICE void name(const Work *work)
#define LAUNCH(name, grid, block, work) start_##name<<<grid, block, 0, stream>>>(*(work))
#define LAUNCH_IN_STEP LAUNCH
#define THIS_DEVICE cuda_gpu
enum { EMULATED = false };
#endif

#include "backends/cuda/device/matmul.cuh"
#include "backends/cuda/device/window.cuh"

enum { THREADS = 128, MOST_BLOCKS = 1 << 16, LONG_RUN = 48 };

static cudaStream_t stream;

static const char *problem(cudaError_t code) {
    return code == cudaSuccess ? NULL : cudaGetErrorString(code);
}

#define CHECK(call)                          \
    do {                                     \
        const char *failure = problem(call); \
        if (failure)                         \
            return failure;                  \
    } while (0)

static dim3 extents(int64_t x, unsigned y) {
    dim3 result = {(unsigned)(x < MOST_BLOCKS ? x : (int64_t)MOST_BLOCKS), y, 1};
    return result;
}

static dim3 blocks_for(int64_t items) { return extents((items + THREADS - 1) / THREADS, 1); }

static const char *open_device(size_t pool_bytes, char **pool, const char **name) {
    static struct cudaDeviceProp properties;
    int version = 0, count = 0;
    CHECK(cudaDriverGetVersion(&version));
    if (!version)
        return "there is no NVIDIA driver; -b cuda-emu needs none";
    cudaError_t code = cudaGetDeviceCount(&count);
    if (code == cudaErrorNoDevice)
        return "the NVIDIA driver finds no GPU; -b cuda-emu needs none";
    CHECK(code);
    CHECK(cudaGetDeviceProperties(&properties, 0));
    CHECK(cudaStreamCreate(&stream));
    *name = properties.name;
    return problem(cudaMalloc((void **)pool, pool_bytes));
}

static const char *upload(void *target, const void *source, size_t size) {
    return problem(cudaMemcpyAsync(target, source, size, cudaMemcpyHostToDevice, stream));
}

static const char *download(void *target, const void *source, size_t size) {
    CHECK(cudaMemcpyAsync(target, source, size, cudaMemcpyDeviceToHost, stream));
    return problem(cudaStreamSynchronize(stream));
}

static const char *launch_map(const MapWork *work) {
    LAUNCH(map_points, blocks_for(work->count), extents(THREADS, 1), work);
    return problem(cudaGetLastError());
}

static const char *launch_reduce(const ReduceWork *work) {
    if (work->length < LONG_RUN)
        LAUNCH(reduce_by_threads, blocks_for(work->count), extents(THREADS, 1), work);
    else
        LAUNCH_IN_STEP(reduce_by_blocks, extents(work->count, 1), extents(REDUCING_THREADS, 1),
                       work);
    return problem(cudaGetLastError());
}

static const char *launch_product(const ProductWork *work) {
    int64_t tiles =
        work->batches * ((work->rows + TILE - 1) / TILE) * ((work->columns + TILE - 1) / TILE);
    LAUNCH_IN_STEP(multiply_tiles, extents(tiles, 1), extents(TILE, TILE), work);
    return problem(cudaGetLastError());
}

static const char *launch_window(const WindowWork *work) {
    LAUNCH(slide_windows, blocks_for(work->count), extents(THREADS, 1), work);
    return problem(cudaGetLastError());
}

static const char *launch_lanes(const LaneWork *work) {
    LAUNCH(walk_lanes, blocks_for(work->outer * work->inner), extents(THREADS, 1), work);
    return problem(cudaGetLastError());
}

const Device *THIS_DEVICE(void) {
    static const Device device = {EMULATED,       open_device,   upload,
                                  download,       launch_map,    launch_reduce,
                                  launch_product, launch_window, launch_lanes};
    return &device;
}
