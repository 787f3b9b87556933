#include "backends/cuda/memory.h"

#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>

enum { ALIGNMENT = 256 };

void gpu_fail(Gpu *gpu, Status status, const char *message) {
    if (!gpu_is_well(gpu))
        return;
    gpu->context->status = status;
    error_set(&gpu->context->error, "%s", message);
}

void gpu_check(const char *problem) {
    if (!problem)
        return;
    fprintf(stderr, "CUDA: %s\n", problem);
    abort();
}

// There is always a gap after a region, in which AddressSanitizer sees an emulated kernel's
// overrun.
static size_t footprint(size_t size) { return (size / ALIGNMENT + 2) * ALIGNMENT; }

static void guard(const Gpu *gpu, const Region *region, size_t usable) {
    if (!gpu->device->emulated)
        return;
    ASAN_POISON_MEMORY_REGION(region->data, footprint(region->size));
    ASAN_UNPOISON_MEMORY_REGION(region->data, usable);
}

Region *gpu_allocate(Gpu *gpu, size_t count, size_t size) {
    Region *region = NEW(gpu->arena, Region), **place = &gpu->regions;
    *region = (Region){gpu->pool, .needed_until = gpu->node};
    bool fits = checked_multiply(count, size, &region->size) && region->size < gpu->pool_bytes;
    while (fits && *place) {
        Region *other = *place;
        if (other->needed_until < gpu->node) {
            guard(gpu, other, 0);
            *place = other->next;
        } else if (region->data + footprint(region->size) <= other->data) {
            break;
        } else {
            region->data = other->data + footprint(other->size);
            place = &other->next;
        }
    }
    if (!fits || footprint(region->size) > gpu->pool_bytes - (size_t)(region->data - gpu->pool)) {
        gpu_fail(gpu, STATUS_UNSUPPORTED, "it needs more device memory than the pool has");
        return region;
    }
    region->next = *place;
    guard(gpu, region, region->size);
    return *place = region;
}

void gpu_begin(Gpu *gpu) {
    gpu->fault = gpu_allocate(gpu, 1, sizeof(int));
    gpu->fault->needed_until = SIZE_MAX;
    gpu_check(gpu->device->upload(gpu->fault->data, &(int){FAULT_NONE}, sizeof(int)));
}

void gpu_finish(Gpu *gpu) {
    int fault = FAULT_NONE;
    gpu_check(gpu->device->download(&fault, gpu->fault->data, sizeof fault));
    if (fault)
        gpu_fail(gpu, STATUS_ERROR,
                 fault == FAULT_INDEX ? "an index is out of range" : "integer division by zero");
}
