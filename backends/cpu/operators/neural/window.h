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

// The optimizer may have a node take and give [batch, plane..., channels].
static inline bool job_has_channels_last(const Job *job) { return job_int(job, "channels_last"); }
Shape cpu_with_channels_first(const Shape *image);
Shape cpu_with_channels_last(const Shape *image);

// So many images of the window's input, with `size` bytes at each place, and the filler round them.
// The size is a multiple of the filler's, unless all its bytes are the same. It is `x` itself if
// that is NULL, or if there is no padding.
MUST_CHECK const void *cpu_window_pad(Job *job, const Window *window, const void *x, size_t images,
                                      size_t size, Word filler);

// Where each window of each of those images starts, in units of which a place has `size`.
MUST_CHECK size_t *cpu_window_starts(Job *job, const Window *window, size_t images, size_t size);
MUST_CHECK size_t *cpu_window_taps(Job *job, const Window *window, size_t size);

enum { IN_PADDING = -1, PAST_PADDING = -2 };

// For each position of the padded plane, its place in the input's plane or one of the above.
MUST_CHECK int64_t *cpu_window_sources(Job *job, const Window *window);
