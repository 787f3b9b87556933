// Opens the device and launches the kernels. The emulator includes this file as C.
#include "backends/cuda/device/work.h"

#ifdef __CUDACC__
#define DEVICE static __device__ __forceinline__
#define OUT_OF_LINE static __device__ __noinline__
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define ATTRIBUTED_KERNEL(name, Work, attribute)                                       \
    DEVICE void name(const Work *work);                                                \
    static __global__ void attribute start_##name(const __grid_constant__ Work work) { \
        name(&work);                                                                   \
    }                                                                                  \
    DEVICE void name(const Work *work)
#define KERNEL(name, Work) ATTRIBUTED_KERNEL(name, Work, )
#define BOUNDED_KERNEL(name, Work, threads) \
    ATTRIBUTED_KERNEL(name, Work, __launch_bounds__(threads, 1))
#define THIS_DEVICE cuda_gpu
enum { EMULATED = false };

// `in_step` tells the emulator that threads wait for each other.
static cudaError_t start_kernel(const void *kernel, const void *work, dim3 grid, dim3 block,
                                size_t shared_bytes, cudaStream_t stream, bool in_step) {
    void *arguments[] = {(void *)work};
    return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

#include "backends/cuda/device/instructions.cuh"
#endif

#include "backends/cuda/device/product.cuh"
#include "backends/cuda/device/transposition.cuh"
#include "backends/cuda/device/window.cuh"

#define ENTRY(name) ((const void *)start_##name)

enum { THREADS = 128, MOST_BLOCKS = 1 << 16 };

// By the factors, and then small or large.
static const void *const PRODUCT_KERNELS[][2] = {
    {ENTRY(multiply_small_float32), ENTRY(multiply_large_float32)},
    {ENTRY(multiply_small_float16), ENTRY(multiply_large_float16)},
    {ENTRY(multiply_small_bfloat16), ENTRY(multiply_large_bfloat16)},
    {ENTRY(multiply_small_int8), ENTRY(multiply_large_int8)}};

static cudaStream_t stream;
static int stages;

static const char *problem(cudaError_t code) {
    return code == cudaSuccess ? NULL : cudaGetErrorString(code);
}

#define CHECK(call)                          \
    do {                                     \
        const char *failure = problem(call); \
        if (failure)                         \
            return failure;                  \
    } while (0)

static int ring_bytes(bool large) {
    return stages * LINE_BYTES *
           (large ? LARGE_TILE_ROWS + LARGE_TILE_COLUMNS : SMALL_TILE_ROWS + SMALL_TILE_COLUMNS);
}

static const char *open_device(Chip *chip) {
    static struct cudaDeviceProp properties;
    struct cudaFuncAttributes attributes;
    int version = 0, count = 0;
    CHECK(cudaDriverGetVersion(&version));
    if (!version)
        return "there is no NVIDIA driver; -b cuda-emu needs none";
    cudaError_t code = cudaGetDeviceCount(&count);
    if (code == cudaErrorNoDevice)
        return "the NVIDIA driver finds no GPU; -b cuda-emu needs none";
    CHECK(code);
    CHECK(cudaGetDeviceProperties(&properties, 0));
    chip->name = properties.name;
    // A chip may be running the code of an earlier one.
    CHECK(cudaFuncGetAttributes(&attributes, PRODUCT_KERNELS[0][0]));
    chip->architecture = attributes.ptxVersion;
    stages = STAGES_ON(chip->architecture);
    for (int factors = 0; factors <= FACTORS_INT8; factors++)
        CHECK(cudaFuncSetAttribute(PRODUCT_KERNELS[factors][true],
                                   cudaFuncAttributeMaxDynamicSharedMemorySize, ring_bytes(true)));
    return problem(cudaStreamCreate(&stream));
}

static const char *allocate(char **memory, size_t size) {
    return problem(cudaMalloc((void **)memory, size));
}

static const char *release(char *memory) {
    CHECK(cudaStreamSynchronize(stream));
    return problem(cudaFree(memory));
}

static const char *clear(void *target, size_t size) {
    return problem(cudaMemsetAsync(target, 0, size, stream));
}

static const char *upload(void *target, const void *source, size_t size) {
    return problem(cudaMemcpyAsync(target, source, size, cudaMemcpyHostToDevice, stream));
}

static const char *download(void *target, const void *source, size_t size) {
    CHECK(cudaMemcpyAsync(target, source, size, cudaMemcpyDeviceToHost, stream));
    return problem(cudaStreamSynchronize(stream));
}

static int64_t covering(int64_t count, int64_t size) { return (count + size - 1) / size; }

static const char *launch(const void *kernel, const void *work, int64_t blocks, int threads,
                          int shared_bytes, bool in_step) {
    dim3 grid = {(unsigned)blocks, 1, 1}, block = {(unsigned)threads, 1, 1};
    return problem(start_kernel(kernel, work, grid, block, (size_t)shared_bytes, stream, in_step));
}

// For a kernel that loops over EACH_ITEM.
static const char *launch_items(const void *kernel, const void *work, int64_t items, bool in_step) {
    int64_t blocks = covering(items, THREADS);
    return launch(kernel, work, blocks < MOST_BLOCKS ? blocks : (int64_t)MOST_BLOCKS, THREADS, 0,
                  in_step);
}

static const char *launch_map(const MapWork *work) {
    return launch_items(ENTRY(map_points), work, work->count, false);
}

static const char *launch_transpose(const TransposeWork *work) {
    int64_t tiles = covering(work->rows, TURNED_SIDE) * covering(work->columns, TURNED_SIDE);
    return launch(ENTRY(transpose_tiles), work, work->matrices.count * tiles, TURNING_THREADS,
                  TURNED_SIDE * TURNED_PITCH * (int)sizeof(uint32_t), true);
}

static const char *launch_reduce(const ReduceWork *work) {
    return launch_items(ENTRY(reduce_parts), work, work->count * work->parts * work->team,
                        work->team > 1);
}

static const char *launch_product(const ProductWork *work) {
    bool large = work->large_tiles;
    int64_t tiles = covering(work->rows, large ? LARGE_TILE_ROWS : SMALL_TILE_ROWS) *
                    covering(work->columns, large ? LARGE_TILE_COLUMNS : SMALL_TILE_COLUMNS);
    return launch(PRODUCT_KERNELS[work->factors][large], work, tiles * work->batches * work->splits,
                  large ? LARGE_THREADS : SMALL_THREADS, ring_bytes(large), true);
}

static const char *launch_taps(const TapWork *work) {
    int64_t items = work->window.count;
    for (int axis = 0; axis < WINDOW_RANK; axis++)
        items *= work->window.kernel[axis];
    return launch_items(ENTRY(locate_taps), work, items, false);
}

static const char *launch_window(const WindowWork *work) {
    return launch_items(ENTRY(slide_windows), work, work->count, false);
}

static const char *launch_lanes(const LaneWork *work) {
    return launch_items(ENTRY(walk_lanes), work, work->outer * work->inner, false);
}

const Device *THIS_DEVICE(void) {
    static const Device device = {.emulated = EMULATED,
                                  .open = open_device,
                                  .allocate = allocate,
                                  .release = release,
                                  .clear = clear,
                                  .upload = upload,
                                  .download = download,
                                  .map = launch_map,
                                  .transpose = launch_transpose,
                                  .reduce = launch_reduce,
                                  .product = launch_product,
                                  .taps = launch_taps,
                                  .window = launch_window,
                                  .lanes = launch_lanes};
    return &device;
}
