// Where the windows of convolutions and pools lie on an image, and which elements each one holds.
// Every shape here has the spatial axes only.
#pragma once

#include "oracle/indexing.h"

typedef struct {
    Shape image, kernel;
    Shape places; // how many windows lie along each axis
    int64_t strides[MAX_RANK], dilations[MAX_RANK];
    int64_t before[MAX_RANK], after[MAX_RANK]; // padding, which crops where it is negative
} Windows;

enum { MAX_LAYOUTS = 8 };

// The ways to read a node's padding. They have the same shapes, and the first is the nominal one.
typedef struct {
    Windows items[MAX_LAYOUTS];
    size_t count;
    const Rule *rule; // why there is more than one
} Layouts;

// The axes after batch and channel, of which there must be one at least.
Shape spatial_shape(Call *call, const Allowed *tensor);
Shape batched_shape(int64_t batch, int64_t channels, const Shape *spatial);

// Windows that slide over a given image, by the node's attributes.
Layouts layouts_on_image(Call *call, const Shape *image, const Shape *kernel);

// The reverse: the image that a given grid of windows covers.
Layouts layouts_from_places(Call *call, const Shape *places, const Shape *kernel);

// One window that is the whole image.
Windows whole_window(const Shape *image);

// Runs a kernel under each layout, and allows what any of the runs allows.
void run_layouts(Call *call, const Layouts *layouts, void (*kernel)(Call *, const Windows *));

// Where a tap of a window falls on one axis. It may be outside the image.
static inline int64_t window_coordinate(const Windows *windows, int axis, int64_t place,
                                        int64_t tap) {
    return place * windows->strides[axis] + tap * windows->dilations[axis] - windows->before[axis];
}

enum { IN_PADDING = -1, PAST_PADDING = -2 };

// For each window and each of its taps: an offset in the image, IN_PADDING or PAST_PADDING.
const int64_t *window_taps(Call *call, const Windows *windows);

// For each element of the image and each tap: the window that has that tap there, or IN_PADDING.
const int64_t *window_covers(Call *call, const Windows *windows);
