// The device's memory: one allocation, in which a region is free again after the last node that
// reads it. For a memory checker, each region can be an allocation of its own.
#pragma once

#include "backends/cpu/job.h"
#include "backends/cuda/device/work.h"

// Values of `needed_until` for what outlasts a run.
#define UNTIL_SHAPES_CHANGE (SIZE_MAX - 2)
#define UNTIL_MODEL_ENDS (SIZE_MAX - 1)

typedef struct Region {
    char *data;
    size_t size, needed_until;
    struct Region *next; // in the order of addresses
} Region;

typedef enum { TILES_BY_SIZE, TILES_SMALL, TILES_LARGE } TileChoice;

// The runs of one model. After a failure, whose status is in the context, no more work is sent.
typedef struct {
    const Device *device;
    Chip chip;
    char *pool; // NULL if each region is an allocation
    size_t pool_bytes;
    TileChoice tiles;
    Context *context;
    Arena *arena, *model_arena; // the first lasts for one run
    size_t node;                // the place of the node that is being run
    Region *regions, *fault;
    Region *last_kept; // if set, the regions up to it outlast this run, and searches skip them
    bool fuses, has_fused;
    bool keeps; // there are runs to come
} Gpu;

static inline bool gpu_is_well(const Gpu *gpu) { return gpu->context->status == STATUS_OK; }
void gpu_fail(Gpu *gpu, Status status, const char *message);
// Takes what a call of the device gave. A failure leaves CUDA unusable, so it ends the worker.
void gpu_check(const char *problem);

// It lasts for this node, unless `needed_until` is raised.
Region *gpu_allocate(Gpu *gpu, size_t count, size_t size);
// Frees each region that is not needed for so long.
void gpu_release_before(Gpu *gpu, size_t node);
// What outlasts a run may take half of the pool.
bool gpu_can_keep(const Gpu *gpu, size_t count, size_t size);

void gpu_begin(Gpu *gpu);
// Waits for the device, and takes over any fault that a kernel has flagged.
void gpu_finish(Gpu *gpu);
