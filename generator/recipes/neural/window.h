// Draws images, and the attributes that place the windows of convolutions and pools on them.
// Every shape here but an operand's has the spatial axes only.
#pragma once

#include "generator/step.h"

enum { MOST_SPATIAL_AXES = 4 };

// The attributes in force. Under auto_pad the pads are zero.
typedef struct {
    int64_t strides[MOST_SPATIAL_AXES], dilations[MOST_SPATIAL_AXES], pads[2 * MOST_SPATIAL_AXES];
} Geometry;

// The first operand, which has a batch axis, a channel axis and some spatial ones.
const Allowed *draw_image(Step *step);
Shape spatial_dims(const Allowed *tensor);
Shape with_leading_dims(int64_t first, int64_t second, const Shape *spatial);

// A number that divides `count`, and is often 1 or `count` itself.
int64_t choose_divisor(Choices *choices, int64_t count);

// A kernel that mostly fits the image, or the one that a motif has fixed.
Shape choose_kernel(Step *step, const Shape *image);

typedef enum { SLIDING, POOLING, TRANSPOSED } Windowing;

// Sets strides, dilations, and pads or auto_pad, as far as the operator has them.
Geometry draw_geometry(Step *step, const Shape *image, const Shape *kernel, Windowing windowing);

// How many windows lie on the image, and how large an image that many windows cover.
Shape geometry_places(const Geometry *geometry, const Shape *image, const Shape *kernel);
Shape geometry_image(const Geometry *geometry, const Shape *places, const Shape *kernel);

static inline Integers dims_of(const Shape *shape) {
    return (Integers){shape->dims, (size_t)shape->rank};
}
