// The sliding windows of convolutions and pools, over the axes after batch and channel.
//
// Windows slide over a padded plane, in which tap t of window w is at starts[w] + taps[t].
#pragma once

#include "backends/cpu/job.h"

typedef struct {
    Shape input, kernel, output;
    Shape padded; // holds every window, and all of the input
    int64_t strides[MAX_RANK], dilations[MAX_RANK], before[MAX_RANK], after[MAX_RANK];
} Window;

// `weights` gives the kernel's extents. If it is NULL, the attribute does.
MUST_CHECK bool cpu_window_find(Job *job, const Shape *x, const Shape *weights, Window *window);

// For ConvTranspose: the window of the convolution that it undoes, whose input is the result.
MUST_CHECK bool cpu_window_find_transposed(Job *job, const Shape *x, const Shape *weights,
                                           Window *window);

// [batch, channels] and then the plane.
Shape cpu_image_shape(int64_t batch, int64_t channels, const Shape *plane);

void cpu_window_starts(const Window *window, size_t *starts);
MUST_CHECK size_t *cpu_window_taps(Job *job, const Window *window);

// The planes of `x` with the filler round them, which is 0 unless `x` is float32. It is `x` itself
// if there is no padding.
MUST_CHECK const Tensor *cpu_window_pad(Job *job, const Window *window, const Tensor *x,
                                        float filler);

enum { IN_PADDING = -1, PAST_PADDING = -2 };

// For each position of the padded plane, its place in the input's plane or one of the above.
MUST_CHECK int64_t *cpu_window_sources(Job *job, const Window *window);
