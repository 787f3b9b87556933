// Products in tiles, for MatMul, Conv and their kin. It packs the factors as the kernel reads them,
// and takes zero points out of the sums afterwards.
#pragma once

#include "backends/cuda/array.h"

// What is made of weights and shapes alone, and so is kept from run to run.
typedef struct {
    const Array *b, *column_sums, *bias, *sources;
} ProductMemo;

typedef struct {
    const Array *a;       // [batch axes..., axes of lines..., depth]
    const Array *b;       // [batch axes..., columns, axes of taps..., depth]
    const Array *sources; // as in ProductWork, or NULL
    const Array *bias;    // of floats: [batches, columns], or NULL
    // Of 8-bit factors, each NULL or a tensor that broadcasts to the result. With `sources`, the
    // first is a scalar.
    const Array *a_zero, *b_zero;
    Shape shape; // of the result: [batch axes..., axes of rows..., columns]
    int64_t batches, rows, columns, taps, depth;
    bool may_narrow;   // nothing more is computed before the result is rounded to the factors' type
    ProductMemo *memo; // NULL unless `b` and the bias are the same in each run
} CudaProduct;

// Whether tiles beat a thread for each element. It reads only the extents.
bool cuda_product_suits_tiles(const CudaProduct *product, ElementType type);
// In float32 or int32, unless it has narrowed.
const Array *cuda_product_run(Gpu *gpu, const CudaProduct *given);
