// Reading a tensor between its elements, at coordinates that are known only as ranges.
#pragma once

#include "oracle/arithmetic.h"
#include "oracle/indexing.h"

typedef enum { FILTER_NEAREST, FILTER_LINEAR, FILTER_CUBIC } Filter;

// What lies beyond the ends of an axis.
typedef enum {
    EDGE_REPEAT,
    EDGE_ZERO,
    EDGE_EXCLUDE,        // nothing: the other weights are scaled to a sum of 1
    EDGE_MIRROR_CENTRES, // index -1 is index 1
    EDGE_MIRROR_BORDERS, // index -1 is index 0
} Edge;

typedef struct {
    Call *call;
    const Allowed *image;
    const Cell *cells;
    int64_t strides[MAX_RANK];
    const Arithmetic *coordinate_math, *value_math;
    bool has_extremes; // some element may be NaN, infinite or near overflow
    Filter filter;
    Edge edge;
    Number cubic_coefficient;
    Number (*nearest)(Number coordinate); // never falls as its argument rises
    const Rule *nearest_outside; // if set, opens a sample whose nearest index may be outside
} Sampler;

enum { OUTSIDE = -1 };

typedef struct {
    int64_t offset; // the index times the stride, or OUTSIDE
    Cell weight;
} Tap;

// The elements along one axis that make up a sample. The nearest filter takes any one of its taps,
// nominally the first.
typedef struct {
    Tap *taps;
    size_t count;
    size_t reach;     // taps from `count` up to this have no weight, but a runtime may read them
    const Rule *rule; // of the coordinate
    bool open;
} Footprint;

// The caller sets the edge, and the fields that its filter uses.
Sampler sampler_begin(Call *call, const Allowed *image, Filter filter, ElementType coordinates);

// The axis must not be empty. A `scale` below 1 stretches the filter, against aliasing.
Footprint sampler_footprint(const Sampler *sampler, int axis, Cell coordinate, Cell scale);

// A sample over `rank` axes, of the part of the image that starts at element `base`. For an integer
// image it may be a fraction.
Cell sampler_read(const Sampler *sampler, size_t base, const Footprint *footprints, int rank);

// a / b for lengths. A quotient that is a power of two is exact, however it is computed.
Cell length_ratio(const Arithmetic *math, Number a, Number b);

// The coordinate, moved into [low, high].
Cell coordinate_clamp(Cell coordinate, Number low, Number high);

// The same nominal value, with any other value allowed as well. This keeps a text.
Cell sample_opened(const Rule *rule, Cell cell);
