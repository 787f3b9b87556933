// Kernels in which each thread works alone.
#pragma once

#include "backends/cuda/device/formula.cuh"

#define EACH_ITEM(item, count)                                                          \
    for (int64_t item = (int64_t)blockIdx.x * blockDim.x + threadIdx.x; item < (count); \
         item += (int64_t)gridDim.x * blockDim.x)

KERNEL(map_points, MapWork) {
    const Formula *formula = &work->formula;
    EACH_ITEM(point, work->count)
    store(format_of_result(formula), work->target.data, place_of(formula, &work->target, point),
          evaluate_at(formula, point));
}

// No two lanes of a scatter meet, so it needs no atomics, and gives the same result each time.
KERNEL(walk_lanes, LaneWork) {
    EACH_ITEM(lane, work->outer * work->inner) {
        Scalar total = of_whole(work->fold == FOLD_PRODUCT);
        if (is_float(work->format))
            total = work->format.kind == KIND_WIDE ? of_wide((double)total.whole)
                                                   : of_real((float)total.whole);
        for (int64_t i = 0; i < work->length; i++) {
            int64_t at =
                (lane / work->inner * work->length + (work->reverse ? work->length - 1 - i : i)) *
                    work->inner +
                lane % work->inner;
            Scalar before =
                work->places ? load(work->format, work->target, work->places[at]) : total;
            total = fold_in(work->fold, work->format, before, load(work->format, work->source, at));
            store(work->format, work->target, work->places ? work->places[at] : at,
                  work->exclusive ? before : total);
        }
    }
}
