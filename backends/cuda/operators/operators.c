#include "backends/cuda/operators/operators.h"

extern const CudaOperator CUDA_ELEMENTWISE_OPERATORS[], CUDA_CONVERSION_OPERATORS[],
    CUDA_LAYOUT_OPERATORS[], CUDA_PADDING_OPERATORS[], CUDA_GATHER_OPERATORS[],
    CUDA_REDUCTION_OPERATORS[], CUDA_NORMALIZATION_OPERATORS[], CUDA_MATMUL_OPERATORS[],
    CUDA_WINDOW_OPERATORS[], CUDA_CONVOLUTION_OPERATORS[];

const CudaOperator *cuda_operator_named(const char *op) {
    static const CudaOperator *const FAMILIES[] = {
        CUDA_ELEMENTWISE_OPERATORS,   CUDA_CONVERSION_OPERATORS, CUDA_LAYOUT_OPERATORS,
        CUDA_PADDING_OPERATORS,       CUDA_GATHER_OPERATORS,     CUDA_REDUCTION_OPERATORS,
        CUDA_NORMALIZATION_OPERATORS, CUDA_MATMUL_OPERATORS,     CUDA_WINDOW_OPERATORS,
        CUDA_CONVOLUTION_OPERATORS};
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++)
        for (const CudaOperator *row = FAMILIES[i]; row->op; row++)
            if (row->op[0] == op[0] && string_equal(row->op, op))
                return row;
    return NULL;
}

const Array *cuda_along(Gpu *gpu, const Array *vector, int rank, int axis) {
    Shape shape = {GREATER(rank - axis, 0)};
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = i ? 1 : (int64_t)shape_count(&vector->shape);
    return array_reshape(gpu, vector, &shape);
}

const Array *cuda_count_along(Gpu *gpu, int rank, int axis, int64_t extent) {
    Shape shape = {rank - axis};
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = i ? 1 : extent;
    return array_positions(gpu, &shape, (Strides){{1}});
}

const Array *cuda_take(Gpu *gpu, const Array *x, int axis, const Array *table) {
    Shape others = x->shape;
    Strides strides = cpu_strides(&others);
    others.dims[axis] = 1;
    return array_fetch(gpu, x,
                       array_apply(gpu, STEP_Add, array_positions(gpu, &others, strides),
                                   array_with(gpu, STEP_Mul, table, strides.along[axis])));
}
