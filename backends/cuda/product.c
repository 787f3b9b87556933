#include "backends/cuda/product.h"

enum {
    FEW_STEPS = 4,       // of small tiles: so little work costs no more than its launch
    MOST_WASTE = 128,    // tiles are about that much faster than a thread for each element
    ENOUGH_BLOCKS = 128, // to fill a large chip
    LEAST_SPLIT_STEPS = 16,
    MOST_EXTENT = 1 << 30, // the kernel counts in 32 bits
};

static int64_t covering(int64_t count, int64_t size) { return (count + size - 1) / size; }

static int64_t tiles_of(const CudaProduct *product, int64_t rows, int64_t columns) {
    return product->batches * covering(product->rows, rows) * covering(product->columns, columns);
}

bool cuda_product_suits_tiles(const CudaProduct *product, ElementType type) {
    double useful = (double)product->batches * (double)product->rows * (double)product->columns *
                    (double)product->taps * (double)product->depth;
    if (!type_set_has(
            TYPES(FLOAT32) | TYPES(FLOAT16) | TYPES(BFLOAT16) | TYPES(INT8) | TYPES(UINT8), type) ||
        useful == 0 ||
        (double)product->taps * (double)GREATER(product->rows, product->depth * 4 + CHUNK_BYTES) >
            MOST_EXTENT ||
        (double)product->batches * (double)product->rows * (double)product->columns > INT32_MAX)
        return false;
    int64_t in_chunk = CHUNK_BYTES / (int64_t)type_size(type);
    double steps =
        (double)tiles_of(product, SMALL_TILE_ROWS, SMALL_TILE_COLUMNS) *
        (double)covering(product->taps * covering(product->depth, in_chunk), STEP_CHUNKS);
    return steps <= FEW_STEPS ||
           steps * SMALL_TILE_ROWS * SMALL_TILE_COLUMNS * STEP_CHUNKS * (double)in_chunk <=
               MOST_WASTE * useful;
}

// The tensor cores get only signed bytes, so an unsigned one is less by 128, and so is its zero.
static const Array *as_factor(Gpu *gpu, const Array *x) {
    if (x->type == TYPE_UINT8)
        return array_with(gpu, STEP_BitwiseXor, array_cast(gpu, x, TYPE_INT8), INT8_MIN);
    return x->type == TYPE_BFLOAT16 && gpu->chip.architecture < 80
               ? array_cast(gpu, x, TYPE_FLOAT32)
               : x;
}

static const Array *zero_of_factor(Gpu *gpu, const Array *x, const Array *zero) {
    if (!zero && x->type != TYPE_UINT8)
        return NULL;
    return as_factor(gpu, zero ? zero : array_literal(gpu, TYPE_UINT8, 0));
}

// Dense and aligned, with zeros that fill the last axis to whole chunks.
static const Array *packed(Gpu *gpu, const Array *x) {
    Shape shape = x->shape;
    int64_t *depth = &shape.dims[shape.rank - 1],
            in_chunk = CHUNK_BYTES / (int64_t)type_size(x->type);
    bool whole = *depth % in_chunk == 0;
    if (whole && (uintptr_t)array_data(x = array_settle(gpu, x)) % CHUNK_BYTES == 0)
        return x;
    *depth = covering(*depth, in_chunk) * in_chunk;
    const Array *target = array_create(gpu, x->type, &shape);
    if (!whole && gpu_is_well(gpu))
        gpu_check(gpu->device->clear(array_data(target), target->regions[0]->size));
    array_write(gpu, x, target, 0);
    return target;
}

// Large tiles read the least memory, but only many of them fill the chip. If even small ones are
// few, they share out the depth. None of this depends on the chip, so neither do the sums.
static void divide_work(const Gpu *gpu, const CudaProduct *product, ProductWork *work) {
    enum {
        AREAS = LARGE_TILE_ROWS * LARGE_TILE_COLUMNS / (SMALL_TILE_ROWS * SMALL_TILE_COLUMNS),
    };
    int64_t small = tiles_of(product, SMALL_TILE_ROWS, SMALL_TILE_COLUMNS),
            large = tiles_of(product, LARGE_TILE_ROWS, LARGE_TILE_COLUMNS),
            steps = covering((int64_t)work->taps * work->tap_chunks, STEP_CHUNKS);
    work->large_tiles = gpu->tiles == TILES_BY_SIZE
                            ? 4 * large >= 3 * ENOUGH_BLOCKS && 3 * large * AREAS <= 4 * small
                            : gpu->tiles == TILES_LARGE;
    int64_t splits = GREATER(LESSER(2 * ENOUGH_BLOCKS / small, steps / LEAST_SPLIT_STEPS), 1);
    work->steps = (int)covering(steps, splits);
    work->splits = (int)covering(steps, work->steps);
}

static int64_t bytes_of_batch(const CudaProduct *product, const Array *dense) {
    return (int64_t)(shape_count(&dense->shape) * type_size(dense->type)) / product->batches;
}

// The factors are packed, and the bias and `padding` dense.
static const Array *launch(Gpu *gpu, const CudaProduct *product, const Array *padding) {
    const Array *a = product->a, *b = product->b;
    ProductWork work = {
        .factors = a->type == TYPE_FLOAT32    ? FACTORS_FLOAT32
                   : a->type == TYPE_FLOAT16  ? FACTORS_FLOAT16
                   : a->type == TYPE_BFLOAT16 ? FACTORS_BFLOAT16
                                              : FACTORS_INT8,
        .a = array_data(a),
        .b = array_data(b),
        .sources = product->sources ? (const int32_t *)array_data(product->sources) : NULL,
        .padding = padding ? array_data(padding) : NULL,
        .bias = product->bias ? (const float *)array_data(product->bias) : NULL,
        .a_batch_bytes = bytes_of_batch(product, a),
        .b_batch_bytes = bytes_of_batch(product, b),
        .batches = (int)product->batches,
        .rows = (int)product->rows,
        .columns = (int)product->columns,
        .taps = (int)product->taps,
        .tap_chunks = (int)covering(product->depth * (int64_t)type_size(a->type), CHUNK_BYTES)};
    divide_work(gpu, product, &work);
    work.narrows = product->may_narrow && type_size(a->type) == 2 && work.splits == 1;
    Shape even = product->shape;
    even.dims[even.rank - 1] += product->columns % 2;
    const Array *c = array_create(gpu,
                                  work.narrows           ? a->type
                                  : a->type == TYPE_INT8 ? TYPE_INT32
                                                         : TYPE_FLOAT32,
                                  &SHAPE(work.splits, shape_count(&even)));
    work.c = array_data(c);
    if (gpu_is_well(gpu))
        gpu_check(gpu->device->product(&work));
    if (work.splits > 1)
        c = array_reduce(gpu, c, 1, FOLD_SUM, GIVES_VALUE);
    return array_view(gpu, c, &product->shape, 0, cpu_strides(&even));
}

// Of each row of `a`, by a product with a column of ones.
static const Array *row_sums(Gpu *gpu, CudaProduct product, const Array *padding) {
    Shape ones = SHAPE(product.batches, product.taps, product.depth);
    product.b = packed(gpu, array_expand(gpu, array_literal(gpu, TYPE_INT8, 1), &ones));
    product.columns = product.shape.dims[product.shape.rank - 1] = 1;
    return launch(gpu, &product, padding);
}

static const Array *column_sums(Gpu *gpu, const CudaProduct *product) {
    int64_t count = product->batches * product->columns;
    Shape shape = product->shape;
    for (int64_t rows = 1, axis = shape.rank - 2; rows < product->rows; axis--) {
        rows *= shape.dims[axis];
        shape.dims[axis] = 1;
    }
    const Array *columns = array_reshape(
        gpu, product->b, &SHAPE(count, (int64_t)shape_count(&product->b->shape) / count));
    return array_reshape(
        gpu, array_reduce(gpu, array_cast(gpu, columns, TYPE_INT32), 1 << 1, FOLD_SUM, GIVES_VALUE),
        &shape);
}

// The sum of (a - y)(b - z) over n terms is that of ab, less y times that of b - z, less z times
// that of a. A convolution's padding counts as y.
static const Array *multiply_bytes(Gpu *gpu, const CudaProduct *product) {
    const Array *y = product->a_zero, *z = product->b_zero;
    const Array *padding =
        y && product->sources ? packed(gpu, array_expand(gpu, y, &SHAPE(product->depth))) : NULL;
    const Array *sums = launch(gpu, product, padding);
    z = z ? array_settle(gpu, array_cast(gpu, z, TYPE_INT32)) : NULL;
    if (y) {
        const Array **memo = product->memo ? &product->memo->column_sums : NULL;
        const Array *of_b =
            memo && *memo ? *memo : array_remember(gpu, memo, column_sums(gpu, product));
        if (z)
            of_b = array_apply(gpu, STEP_Sub, of_b,
                               array_with(gpu, STEP_Mul, z, product->taps * product->depth));
        sums = array_apply(gpu, STEP_Sub, sums,
                           array_apply(gpu, STEP_Mul, of_b, array_cast(gpu, y, TYPE_INT32)));
    }
    return z ? array_apply(gpu, STEP_Sub, sums,
                           array_apply(gpu, STEP_Mul, row_sums(gpu, *product, padding), z))
             : sums;
}

const Array *cuda_product_run(Gpu *gpu, const CudaProduct *given) {
    CudaProduct product = *given;
    ProductMemo *memo = product.memo;
    product.a_zero = zero_of_factor(gpu, product.a, product.a_zero);
    product.b_zero = zero_of_factor(gpu, product.b, product.b_zero);
    product.a = packed(gpu, as_factor(gpu, product.a));
    product.b = memo && memo->b ? memo->b
                                : array_remember(gpu, memo ? &memo->b : NULL,
                                                 packed(gpu, as_factor(gpu, product.b)));
    if (product.bias)
        product.bias = memo && memo->bias
                           ? memo->bias
                           : array_remember(gpu, memo ? &memo->bias : NULL,
                                            array_cast(gpu, product.bias, TYPE_FLOAT32));
    return product.a->type == TYPE_INT8 ? multiply_bytes(gpu, &product)
                                        : launch(gpu, &product, NULL);
}
