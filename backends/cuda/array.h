// A tensor on the device, as the formula that gives it. Elementwise operators and changes of layout
// only extend the formula, and one kernel computes it when it is needed: that is the fusion.
#pragma once

#include "backends/cpu/walk.h"
#include "backends/cuda/memory.h"

typedef struct {
    ElementType type;
    Shape shape;
    Formula formula; // its strides count axes from the last, so that broadcasting changes none
    Region *regions[WORK_OPERANDS];
    const Tensor *host; // set if the host has the elements too
} Array;

Format format_of(ElementType type);
// The type that is computed in: float32 for the narrower floats.
ElementType working_type(ElementType type);

const Array *array_upload(Gpu *gpu, const Tensor *tensor);
// NULL after a failure.
const Tensor *array_download(Gpu *gpu, Arena *arena, const Array *array);
// Dense, and not yet written.
const Array *array_create(Gpu *gpu, ElementType type, const Shape *shape);
// Dense: the array itself, or the result of running its formula.
const Array *array_settle(Gpu *gpu, const Array *array);
// Likewise, but with its axes stored in the order in which the formula's first operand has them.
const Array *array_compute(Gpu *gpu, const Array *array);
static inline char *array_data(const Array *dense) {
    return dense->formula.operands[0].data +
           dense->formula.operands[0].start * (int64_t)type_size(dense->type);
}
// Writes the array into a dense one, from `start` on, by the strides of that one.
void array_write(Gpu *gpu, const Array *array, const Array *target, size_t start);
void array_keep_until(const Array *array, size_t node);
// A dense one that outlasts the run, or NULL if there is no room or no need.
Array *array_keep(Gpu *gpu, const Array *array, size_t until);
// Settles it. If there is a memo, that keeps it until the shapes change.
const Array *array_remember(Gpu *gpu, const Array **memo, const Array *array);

const Array *array_literal(Gpu *gpu, ElementType type, Number value);
// Of int64: where the strides lead.
const Array *array_positions(Gpu *gpu, const Shape *shape, Strides strides);
// Adds a step, with up to three inputs that broadcast. Its `from` and `to` are set here.
const Array *array_step(Gpu *gpu, Step step, ElementType type, const Array *x, const Array *y,
                        const Array *z);
// `y` may be NULL. The result has the type of `x`.
const Array *array_apply(Gpu *gpu, StepCode code, const Array *x, const Array *y);
const Array *array_with(Gpu *gpu, StepCode code, const Array *x, Number y);
const Array *array_cast(Gpu *gpu, const Array *x, ElementType type);
const Array *array_select(Gpu *gpu, const Array *condition, const Array *yes, const Array *no);
// The elements of `x` at the places, counted as if it were flat.
const Array *array_fetch(Gpu *gpu, const Array *x, const Array *places);

const Array *array_reshape(Gpu *gpu, const Array *x, const Shape *shape);
const Array *array_expand(Gpu *gpu, const Array *x, const Shape *shape);
// Reads `x`, as if it were flat, from `start` on by the strides.
const Array *array_view(Gpu *gpu, const Array *x, const Shape *shape, int64_t start,
                        Strides strides);
// Axis i of the result is axis order[i] of `x`.
const Array *array_permute(Gpu *gpu, const Array *x, const int *order);

// Folds the axes in the mask, each of which is left with an extent of 1.
const Array *array_reduce(Gpu *gpu, const Array *x, uint32_t axes, Fold fold, Gives gives);
