// Pools, and the convolutions that suit no product: a thread for each element of the result.
#pragma once

#include "backends/cuda/device/reduction.cuh"

enum { TAP_IN_PADDING = -1, TAP_BEYOND = -2 };

DEVICE int64_t volume(const int64_t *extents) {
    int64_t product = 1;
    for (int axis = 0; axis < WINDOW_RANK; axis++)
        product *= extents[axis];
    return product;
}

// The place in an input plane that a tap of the kernel meets for a place in the output plane.
DEVICE int64_t source_of(const WindowWork *work, int64_t place, int64_t tap) {
    int64_t source = 0, stride = 1;
    bool padding = false;
    for (int axis = WINDOW_RANK - 1; axis >= 0; axis--) {
        int64_t at = place % work->output[axis],
                reach = tap % work->kernel[axis] * work->dilations[axis];
        int64_t position = at * work->strides[axis] + reach - work->before[axis];
        if (work->kind == WINDOW_SPREAD) {
            position = at + work->before[axis] - reach;
            position = position % work->strides[axis] ? -1 : position / work->strides[axis];
        }
        if (position >= work->input[axis] + work->after[axis])
            return TAP_BEYOND;
        padding |= position < 0 || position >= work->input[axis];
        source += padding ? 0 : position * stride;
        stride *= work->input[axis];
        place /= work->output[axis];
        tap /= work->kernel[axis];
    }
    return padding ? (int64_t)TAP_IN_PADDING : source;
}

DEVICE Scalar convolve_at(const WindowWork *work, int64_t plane, int64_t place) {
    int64_t area = volume(work->kernel), size = volume(work->input),
            image_group = plane / work->filters;
    int64_t group = image_group % work->groups, filter = plane % work->filters;
    Scalar sum = of_whole(0);
    for (int64_t tap = 0; tap < area; tap++) {
        int64_t source = source_of(work, place, tap);
        for (int64_t channel = 0; source >= 0 && channel < work->channels; channel++) {
            int64_t kernel = work->kind == WINDOW_SPREAD
                                 ? (group * work->channels + channel) * work->filters + filter
                                 : (group * work->filters + filter) * work->channels + channel;
            Scalar x = load(work->format, work->x,
                            (image_group * work->channels + channel) * size + source),
                   weight = load(work->format, work->weights, kernel * area + tap);
            if (work->format.kind == KIND_REAL)
                sum.real = fmaf(x.real, weight.real, sum.real);
            else if (work->format.kind == KIND_WIDE)
                sum.wide = fma(x.wide, weight.wide, sum.wide);
            else
                sum.whole += x.whole * weight.whole;
        }
    }
    return sum;
}

DEVICE int64_t in_column_major(const WindowWork *work, int64_t place) {
    int64_t turned = 0;
    for (int axis = WINDOW_RANK - 1; axis >= 0; place /= work->input[axis--])
        turned = turned * work->input[axis] + place % work->input[axis];
    return turned;
}

DEVICE Scalar pool_at(const WindowWork *work, int64_t plane, int64_t place, int64_t item) {
    int64_t area = volume(work->kernel), start = plane * volume(work->input), best = -1, count = 0;
    Scalar total = of_whole(0);
    for (int64_t tap = 0; tap < area; tap++) {
        int64_t source = source_of(work, place, tap);
        count += source >= 0 || (source == TAP_IN_PADDING && work->counts_padding);
        if (source < 0)
            continue;
        Scalar value = load(work->format, work->x, start + source);
        if (work->kind != WINDOW_MAX) {
            total = fold_in(FOLD_SUM, work->format, total, value);
        } else if (best < 0 || is_less(work->format, total, value)) {
            total = value;
            best = source;
        }
    }
    if (work->indices)
        work->indices[item] =
            start + (work->column_major && best >= 0 ? in_column_major(work, best) : best);
    if (work->kind != WINDOW_AVERAGE)
        return total;
    return work->format.kind == KIND_WIDE ? of_wide(total.wide / (double)count)
                                          : of_real(total.real / (float)count);
}

KERNEL(locate_taps, TapWork) {
    const WindowWork *window = &work->window;
    int64_t size = volume(window->output);
    EACH_ITEM(item, volume(window->kernel) * window->count) {
        int64_t row = item % window->count,
                source = source_of(window, row % size, item / window->count);
        work->sources[item] = (int32_t)(source < 0 ? (int64_t)TAP_IN_PADDING
                                                   : row / size * volume(window->input) + source);
    }
}

KERNEL(slide_windows, WindowWork) {
    int64_t size = volume(work->output);
    EACH_ITEM(item, work->count)
    store(work->format, work->y, item,
          work->kind <= WINDOW_SPREAD ? convolve_at(work, item / size, item % size)
                                      : pool_at(work, item / size, item % size, item));
}
