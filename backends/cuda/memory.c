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

static Region **first_searched(Gpu *gpu) {
    return gpu->last_kept ? &gpu->last_kept->next : &gpu->regions;
}

void gpu_release_before(Gpu *gpu, size_t node) {
    if (node > UNTIL_SHAPES_CHANGE)
        gpu->last_kept = NULL;
    for (Region **place = first_searched(gpu), *region; (region = *place);) {
        if (region->needed_until >= node) {
            place = &region->next;
            continue;
        }
        *place = region->next;
        if (gpu->pool)
            guard(gpu, region, 0);
        else
            gpu_check(gpu->device->release(region->data));
    }
}

static size_t bytes_needed_until(const Gpu *gpu, size_t node) {
    size_t bytes = 0;
    for (const Region *region = gpu->regions; region; region = region->next)
        bytes += region->needed_until >= node ? footprint(region->size) : 0;
    return bytes;
}

static size_t end_of(const Gpu *gpu, const Region *region) {
    return (size_t)(region->data - gpu->pool) + footprint(region->size);
}

// Both give where the region goes in the list, or NULL if it does not fit.
static Region **place_in_pool(Gpu *gpu, Region *region) {
    Region **place = first_searched(gpu);
    size_t offset = gpu->last_kept ? end_of(gpu, gpu->last_kept) : 0,
           bytes = footprint(region->size);
    for (; *place && offset + bytes > (size_t)((*place)->data - gpu->pool); place = &(*place)->next)
        offset = end_of(gpu, *place);
    if (bytes > gpu->pool_bytes - offset)
        return NULL;
    region->data = gpu->pool + offset;
    guard(gpu, region, region->size);
    return place;
}

static Region **place_alone(Gpu *gpu, Region *region) {
    if (footprint(region->size) > gpu->pool_bytes - bytes_needed_until(gpu, 0))
        return NULL;
    gpu_check(gpu->device->allocate(&region->data, GREATER(region->size, 1)));
    return &gpu->regions;
}

Region *gpu_allocate(Gpu *gpu, size_t count, size_t size) {
    static char nowhere;
    Region *region = NEW(gpu->model_arena, Region), **place = NULL;
    *region = (Region){.data = &nowhere, .needed_until = gpu->node};
    if (checked_multiply(count, size, &region->size) && region->size < gpu->pool_bytes)
        place = gpu->pool ? place_in_pool(gpu, region) : place_alone(gpu, region);
    if (!place && gpu->last_kept) {
        gpu->last_kept = NULL;
        return gpu_allocate(gpu, count, size);
    }
    if (!place) {
        gpu_fail(gpu, STATUS_UNSUPPORTED, "it needs more device memory than the pool has");
        return region;
    }
    region->next = *place;
    return *place = region;
}

bool gpu_can_keep(const Gpu *gpu, size_t count, size_t size) {
    size_t half = gpu->pool_bytes / 2;
    return gpu->keeps && count <= half / size &&
           bytes_needed_until(gpu, UNTIL_SHAPES_CHANGE) + count * size <= half;
}

void gpu_begin(Gpu *gpu) {
    gpu->node = 0;
    while (gpu->pool && *first_searched(gpu))
        gpu->last_kept = *first_searched(gpu);
    gpu->fault = gpu_allocate(gpu, 1, sizeof(int));
    gpu->fault->needed_until = UNTIL_SHAPES_CHANGE - 1;
    gpu_check(gpu->device->clear(gpu->fault->data, sizeof(int)));
}

void gpu_finish(Gpu *gpu) {
    int fault = FAULT_NONE;
    gpu_check(gpu->device->download(&fault, gpu->fault->data, sizeof fault));
    if (fault)
        gpu_fail(gpu, STATUS_ERROR,
                 fault == FAULT_INDEX ? "an index is out of range" : "integer division by zero");
}
