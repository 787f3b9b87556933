// The device's memory: one allocation, in which a region is free again after the last node that
// reads it.
#pragma once

#include "backends/cpu/job.h"
#include "backends/cuda/device/work.h"

typedef struct Region {
    char *data;
    size_t size, needed_until;
    struct Region *next; // in the order of addresses
} Region;

// One run of a graph. After a failure, whose status is in the context, no more work is sent.
typedef struct {
    const Device *device;
    Context *context;
    Arena *arena;
    char *pool;
    size_t pool_bytes, node; // the place of the node that is being run
    Region *regions, *fault;
    bool fuses, has_fused;
} Gpu;

static inline bool gpu_is_well(const Gpu *gpu) { return gpu->context->status == STATUS_OK; }
void gpu_fail(Gpu *gpu, Status status, const char *message);
// Takes what a call of the device gave. A failure leaves CUDA unusable, so it ends the worker.
void gpu_check(const char *problem);

// It lasts for this node, unless `needed_until` is raised.
Region *gpu_allocate(Gpu *gpu, size_t count, size_t size);
void gpu_begin(Gpu *gpu);
// Waits for the device, and takes over any fault that a kernel has flagged.
void gpu_finish(Gpu *gpu);
