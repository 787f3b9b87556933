// Reductions: a thread for each short run, and a block for each long one.
#pragma once

#include "backends/cuda/device/map.cuh"

enum { WARP = 32, REDUCING_THREADS = 2 * WARP };

typedef struct {
    Scalar value;
    int64_t index; // negative while nothing has been folded in
} Partial;

DEVICE bool is_less(Format format, Scalar x, Scalar y) {
    return format.kind == KIND_WIDE   ? x.wide < y.wide
           : format.kind == KIND_REAL ? x.real < y.real
                                      : is_below(format, x.whole, y.whole);
}

DEVICE Partial combine(const ReduceWork *work, Partial a, Partial b) {
    Format format = format_of_result(&work->formula);
    if (a.index < 0 || b.index < 0)
        return a.index < 0 ? b : a;
    if (work->gives == GIVES_VALUE) {
        a.value = fold_in(work->fold, format, a.value, b.value);
        return a;
    }
    bool lower = is_less(format, a.value, b.value), higher = is_less(format, b.value, a.value);
    if (lower || higher)
        return lower == (work->fold == FOLD_MAX) ? b : a;
    return (a.index < b.index) == (work->gives == GIVES_LAST_INDEX) ? b : a;
}

DEVICE Partial fold_run(const ReduceWork *work, int64_t run, int64_t first, int64_t stride) {
    Partial total = {work->start, -1};
    for (int64_t i = first; i < work->length; i += stride) {
        Partial next = {evaluate_at(&work->formula, run * work->length + i), i};
        total = combine(work, total, next);
    }
    return total;
}

DEVICE void give(const ReduceWork *work, int64_t run, Partial total) {
    if (work->gives == GIVES_VALUE)
        store(format_of_result(&work->formula), work->target, run, total.value);
    else
        ((int64_t *)work->target)[run] = total.index;
}

KERNEL(reduce_by_threads, ReduceWork) {
    EACH_ITEM(run, work->count)
    give(work, run, fold_run(work, run, 0, 1));
}

KERNEL(reduce_by_blocks, ReduceWork) {
    __shared__ Partial of_warps[REDUCING_THREADS / WARP];
    for (int64_t run = blockIdx.x; run < work->count; run += gridDim.x) {
        Partial total = fold_run(work, run, threadIdx.x, REDUCING_THREADS);
        for (unsigned distance = WARP / 2; distance; distance /= 2) {
            Partial other = {
                of_whole(__shfl_down_sync(~0U, (long long)total.value.whole, distance)),
                __shfl_down_sync(~0U, (long long)total.index, distance)};
            total = combine(work, total, other);
        }
        if (threadIdx.x % WARP == 0)
            of_warps[threadIdx.x / WARP] = total;
        __syncthreads();
        if (threadIdx.x == 0)
            give(work, run, combine(work, of_warps[0], of_warps[1]));
        __syncthreads();
    }
}
