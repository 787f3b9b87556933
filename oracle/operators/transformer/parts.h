// The steps on whole tensors from which the transformer operators are composed.
#pragma once

#include "oracle/composition.h"
#include "oracle/operators/tensor/moving.h"

// Whether this is a plain run, in which a tensor of that size goes to the bulk kernels.
bool call_is_large(const Call *call, size_t count);

// These take the index of an input, which may be omitted.
void call_require_shape(Call *call, size_t index, const Shape *shape);
void call_require_rank(Call *call, size_t index, int rank);

// a + b + c in any order. `c` may be NULL.
const Allowed *call_total(Call *call, const Allowed *a, const Allowed *b, const Allowed *c);

// x * weights + bias, over the last axis of x. `bias` may be NULL.
const Allowed *call_projected(Call *call, const Allowed *x, const Allowed *weights, bool transposed,
                              const Allowed *bias);

// (x - zero_point) * scale, which broadcast. `zero_point` may be NULL.
const Allowed *call_dequantized(Call *call, const Allowed *x, const Allowed *scale,
                                const Allowed *zero_point);

// 1 / sqrt(mean of squares + epsilon), over the axes from `axis` on.
const Allowed *call_inverse_root_mean_square(Call *call, const Allowed *x, int axis,
                                             ElementType type);

// The positions start, start + step and so on along an axis.
const Allowed *call_sliced(Call *call, const Allowed *x, int axis, int64_t start, int64_t count,
                           int64_t step);

// From [batch, token, heads * size] to [batch, head, token, size].
const Allowed *call_split_heads(Call *call, const Allowed *x, int64_t heads);

// A tensor of cells as the next step takes it: in a plain run, one member of each set.
const Allowed *call_as_operand(Call *call, const Allowed *x);

// Two readings of one tensor, of which the first gives the nominal values.
const Allowed *call_two_readings(Call *call, const Rule *rule, const Allowed *a, const Allowed *b);
