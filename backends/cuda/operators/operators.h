// How each operator becomes work for the device.
//
// The planner, which this engine shares with `cpu`, has by then checked the node and found the type
// and shape of its first output. It computes no element of a result.
#pragma once

#include "backends/cuda/product.h"

typedef struct CudaOperator CudaOperator;

typedef struct {
    Gpu *gpu;
    Job *job; // the planner's
    const CudaOperator *row;
    const Array **inputs;  // NULL where omitted, and for every optional one past the end
    const Array **outputs; // the others; the first is returned
    ElementType type;
    Shape shape;
    uint32_t varying;  // a bit for each input whose elements may differ in the next run
    bool fixed_shapes; // no shape will, unless those of the model's inputs do
    ProductMemo *memo;
} Call;

// A row of a family's table, which ends with an empty row.
struct CudaOperator {
    const char *op;
    const Array *(*lower)(Call *call); // NULL if the planner knows the result, as it does a shape
    uint32_t steering;                 // a bit for each input whose elements the host needs
    int variant;
    const char *attributes[2];
};

#define FROM_INPUT(index) (~0U << (index))

static inline int64_t call_int(const Call *call, const char *name) {
    return job_int(call->job, name);
}
static inline bool call_wants(const Call *call, size_t output) {
    return *node_output(call->job->node, output);
}
// The input in the type that it is computed in.
static inline const Array *call_working(const Call *call, size_t input) {
    return array_cast(call->gpu, call->inputs[input], working_type(call->inputs[input]->type));
}
// In the output's type and shape.
static inline const Array *call_result(const Call *call, const Array *array) {
    return array_reshape(call->gpu, array_cast(call->gpu, array, call->type), &call->shape);
}
// NULL if it would not hold for the next run, given a bit for each input that it is made of.
static inline ProductMemo *call_memo(const Call *call, uint32_t inputs) {
    return call->fixed_shapes && !(call->varying & inputs) ? call->memo : NULL;
}
static inline int from_front(int64_t axis, int rank) {
    return (int)(axis < 0 ? axis + rank : axis);
}
static inline uint32_t axes_between(int from, int to) { return (1U << to) - (1U << from); }
static inline const Array *call_decline(Call *call, const char *message) {
    job_stop(call->job, STATUS_UNSUPPORTED, "%s", message);
    return call->inputs[0];
}

const CudaOperator *cuda_operator_named(const char *op); // NULL if there is none

// Each position along the axis comes from the position of `x` that the table gives.
const Array *cuda_take(Gpu *gpu, const Array *x, int axis, const Array *table);
// 0, 1, 2... along one axis of a shape of this rank.
const Array *cuda_count_along(Gpu *gpu, int rank, int axis, int64_t extent);
// A vector, laid along one axis of a shape of this rank.
const Array *cuda_along(Gpu *gpu, const Array *vector, int rank, int axis);
// Rounds to even, adds the zero point if there is one, and clamps to the integer type.
const Array *cuda_quantized(Gpu *gpu, const Array *steps, const Array *zero, ElementType type);
// As int32, less the zero point if there is one.
const Array *cuda_centred(Gpu *gpu, const Array *x, const Array *zero);
// All of the work but its addresses. `weights` is NULL for a pool.
MUST_CHECK bool cuda_describe_window(Call *call, WindowKind kind, const Array *x,
                                     const Array *weights, WindowWork *work);
// A thread for each element of the result. Any weights have the type of `x`.
const Array *cuda_slide(Call *call, WindowKind kind, const Array *x, const Array *weights);
