// Reductions. A thread or a warp folds each part of a run, always in the same order.
#pragma once

#include "backends/cuda/device/map.cuh"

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

DEVICE Partial fold_part(const ReduceWork *work, int64_t run, int64_t part, int member) {
    int64_t span = (work->length + work->parts - 1) / work->parts, end = (part + 1) * span;
    Partial total = {work->start, -1};
    ROLLED
    for (int64_t i = part * span + member; i < end && i < work->length; i += work->team) {
        Partial next = {work->start, i};
        if (work->folded)
            next = work->folded[run * work->length + i];
        else
            next.value = evaluate_at(&work->formula, run * work->length + i);
        total = combine(work, total, next);
    }
    ROLLED
    for (unsigned distance = (unsigned)work->team / 2; distance; distance /= 2) {
        Partial other = {of_whole(__shfl_down_sync(~0U, (long long)total.value.whole, distance)),
                         __shfl_down_sync(~0U, (long long)total.index, distance)};
        total = combine(work, total, other);
    }
    return total;
}

// Threads side by side take runs side by side, which suits a reduction of outer axes.
KERNEL(reduce_parts, ReduceWork) {
    EACH_ITEM(item, work->count * work->parts * work->team) {
        int64_t run = item / work->team % work->count, part = item / work->team / work->count;
        int member = (int)(item % work->team);
        Partial total = fold_part(work, run, part, member);
        if (member)
            continue;
        if (work->parts > 1)
            work->partials[run * work->parts + part] = total;
        else if (work->gives == GIVES_VALUE)
            store(format_of_result(&work->formula), work->target, run, total.value);
        else
            ((int64_t *)work->target)[run] = total.index;
    }
}
