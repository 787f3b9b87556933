// The operators of com.microsoft on weights that have a scale for each block of codes.
#include "backends/cpu/operators/algebra/product.h"

// Rows of codes. Each row starts at a byte, and so do its zero points.
typedef struct {
    const Tensor *codes, *scales, *zeros; // the last may be NULL
    size_t bits;                          // of a code in a tensor of bytes; 0 if each is an element
    size_t length, block, blocks;         // of a row
    size_t row_bytes;
} Blockwise;

static unsigned packed_at(const uint8_t *bytes, size_t bits, size_t index) {
    return bytes[index * bits / 8] >> index * bits % 8 & ((1U << bits) - 1);
}

static double zero_at(const Blockwise *weights, size_t row, size_t block) {
    size_t bits = weights->bits;
    if (!weights->zeros)
        return bits ? 1 << (bits - 1) : 0;
    if (!bits || weights->zeros->type != TYPE_UINT8)
        return cpu_real(weights->zeros, row * weights->blocks + block);
    return packed_at((const uint8_t *)weights->zeros->data +
                         row * cpu_parts(weights->blocks * bits, 8),
                     bits, block);
}

static void dequantize_row(const Blockwise *weights, size_t row, float *y) {
    const uint8_t *codes = (const uint8_t *)weights->codes->data + row * weights->row_bytes;
    int sign_bit = weights->codes->type == TYPE_INT4 ? 8 : 0;
    for (size_t block = 0, k = 0; block < weights->blocks; block++) {
        float zero = (float)zero_at(weights, row, block);
        float scale = (float)cpu_real(weights->scales, row * weights->blocks + block);
        size_t end = LESSER(k + weights->block, weights->length);
        for (; k < end && weights->bits; k++)
            y[k] = ((float)packed_at(codes, weights->bits, k) - zero) * scale;
        for (; k < end; k++)
            y[k] = ((float)(((codes[k] & 0xf) ^ sign_bit) - sign_bit) - zero) * scale;
    }
}

static bool find_blocks(Job *job, int64_t length, Blockwise *weights) {
    int64_t block = job_int(job, "block_size");
    if (block < 16 || block > 1 << 30 || block & (block - 1))
        return JOB_DECLINE(job, "this block_size is not supported");
    REQUIRE(job, length >= 0 && length < (int64_t)1 << 40, "the length of a row is out of range");
    weights->length = (size_t)length;
    weights->block = (size_t)block;
    weights->blocks = cpu_parts(weights->length, weights->block);
    return true;
}

static bool find_bits(Job *job, size_t *bits) {
    *bits = job_has(job, "bits") ? (size_t)job_int(job, "bits") : 4;
    return *bits == 2 || *bits == 4 || *bits == 8 ||
           JOB_DECLINE(job, "only 2, 4 and 8 bits are supported");
}

static bool has_rows(const Tensor *tensor, size_t rows, size_t length) {
    size_t count = 0;
    return checked_multiply(rows, length, &count) && count == tensor->count;
}

static bool check_sizes(Job *job, const Blockwise *weights, size_t rows) {
    const Tensor *zeros = weights->zeros;
    bool packed = weights->bits && zeros && zeros->type == TYPE_UINT8;
    size_t zero_count = packed ? cpu_parts(weights->blocks * weights->bits, 8) : weights->blocks;
    return (has_rows(weights->codes, rows, weights->row_bytes) &&
            has_rows(weights->scales, rows, weights->blocks) &&
            (!zeros || has_rows(zeros, rows, zero_count))) ||
           JOB_DECLINE(job, "codes, scales or zero points of these sizes are not supported");
}

static const Panels *float_panels(Job *job, const Blockwise *weights, size_t columns, bool fixed) {
    Tensor *reals = job_unfilled(job, TYPE_FLOAT32, &SHAPE(columns, weights->length));
    for (size_t column = 0; reals && column < columns; column++)
        dequantize_row(weights, column, (float *)reals->data + column * weights->length);
    Matrices matrices = {.values = reals,
                         .count = 1,
                         .columns = columns,
                         .run_count = 1,
                         .run_length = weights->length,
                         .column_stride = weights->length,
                         .term_stride = 1};
    return cpu_panels_of(job, TERMS_FLOATS, &matrices, fixed);
}

// From eight codes in order, to the first four in the low halves of the bytes.
static Word interleaved(const uint8_t *bytes) {
    Word word = 0;
    for (size_t k = 0; k < 8; k++)
        word |= packed_at(bytes, 4, k) << (k % 4 * 8 + k / 4 * 4);
    return word;
}

static const Panels *nibble_panels(Job *job, const Blockwise *weights, size_t columns, bool fixed) {
    enum { CODE_ROWS = NIBBLE_GROUP / 8 };
    size_t groups = cpu_parts(weights->length, NIBBLE_GROUP);
    size_t group_rows = CODE_ROWS + 1 + (weights->zeros != NULL);
    Panels *panels = cpu_panels_create(job, TERMS_NIBBLES, 1, groups * group_rows, columns, fixed);
    if (!panels)
        return NULL;
    panels->has_zero_points = weights->zeros;
    memset(panels->words, 0, panels->matrix_words * sizeof(Word));
    for (size_t column = 0, width = panels->width; column < columns; column++) {
        const uint8_t *codes = (const uint8_t *)weights->codes->data + column * weights->row_bytes;
        Word *target = panels->words + column / width * width * panels->depth + column % width;
        for (size_t group = 0; group < groups; group++) {
            size_t block = group * NIBBLE_GROUP / weights->block;
            float reals[] = {(float)cpu_real(weights->scales, column * weights->blocks + block),
                             (float)zero_at(weights, column, block)};
            for (size_t row = 0; row < CODE_ROWS; row++, codes += sizeof(Word), target += width)
                *target = interleaved(codes);
            for (size_t row = CODE_ROWS; row < group_rows; row++, target += width)
                memcpy(target, &reals[row - CODE_ROWS], sizeof(Word));
        }
    }
    return panels;
}

typedef struct {
    const VectorKernels *vector;
    const float *a;
    size_t length;
    NibbleGroup *groups;
} GroupLoop;

static void group_share(const void *context, size_t from, size_t to) {
    const GroupLoop *loop = context;
    for (size_t row = from; row < to; row++)
        loop->vector->group_for_nibbles(loop->a + row * loop->length, loop->length,
                                        loop->groups + row * cpu_parts(loop->length, NIBBLE_GROUP));
}

static void quantize_rows(Job *job, Product *product) {
    size_t length = product->a_stride, groups = cpu_parts(length, NIBBLE_GROUP);
    GroupLoop loop = {.vector = job->context->vector,
                      .a = product->a,
                      .length = length,
                      .groups = job_buffer(job, product->rows * groups, sizeof(NibbleGroup))};
    if (loop.groups)
        cpu_parallel(job->context->threads, product->rows, 2 * (double)length, group_share, &loop);
    product->a = loop.groups;
    product->a_stride = groups * sizeof(NibbleGroup) / sizeof(Word);
}

static bool multiply_blocks(Job *job) {
    enum { A, CODES, SCALES, ZEROS, GROUPS, BIAS };
    const Tensor *a = job_input(job, A), *bias = job_input(job, BIAS);
    Blockwise weights = {job_input(job, CODES), job_input(job, SCALES), job_input(job, ZEROS)};
    Shape shape = a->shape;
    int64_t columns = job_int(job, "N");
    if (job_input(job, GROUPS) || job_int(job, "weight_prepacked"))
        return JOB_DECLINE(job, "g_idx and weight_prepacked are not supported");
    if (!find_bits(job, &weights.bits) || !find_blocks(job, job_int(job, "K"), &weights))
        return false;
    REQUIRE(job,
            shape.rank && (size_t)shape.dims[shape.rank - 1] == weights.length && columns >= 0 &&
                (!bias || bias->count == (size_t)columns),
            "the shapes do not match");
    weights.row_bytes = weights.blocks * weights.block * weights.bits / 8;
    shape.dims[shape.rank - 1] = columns;
    Tensor *y =
        check_sizes(job, &weights, (size_t)columns) ? job_result(job, a->type, &shape) : NULL;
    if (!y || !(a = job_converted(job, a, TYPE_FLOAT32)) ||
        (bias && !(bias = job_converted(job, bias, TYPE_FLOAT32))))
        return false;
    // This level asks for products in 8 bits.
    bool in_bytes =
        job_int(job, "accuracy_level") == 4 && weights.bits == 4 && weights.block >= NIBBLE_GROUP;
    bool fixed = job_is_constant(job, CODES) && job_is_constant(job, SCALES) &&
                 (!weights.zeros || job_is_constant(job, ZEROS));
    Product product = {.batches = 1,
                       .rows = y->count / (size_t)columns,
                       .a = a->data,
                       .a_stride = weights.length,
                       .b = job->memo,
                       .c = job_workspace(job, y, TYPE_FLOAT32),
                       .start = bias ? bias->data : NULL,
                       .epilogue = cpu_chain_of(job, &y->shape)};
    if (!product.b)
        product.b =
            (in_bytes ? nibble_panels : float_panels)(job, &weights, (size_t)columns, fixed);
    if (in_bytes)
        quantize_rows(job, &product);
    return cpu_product_run(job, product) && cpu_deliver(product.c, y);
}

static bool gather_blocks(Job *job) {
    enum { CODES, INDICES, SCALES, ZEROS };
    const Tensor *codes = job_input(job, CODES), *indices = job_input(job, INDICES);
    Blockwise weights = {codes, job_input(job, SCALES), job_input(job, ZEROS)};
    int rank = codes->shape.rank, axis = 0, block_axis = 0;
    if (!job_axis(job, job_int(job, "gather_axis"), rank, &axis) ||
        !job_axis(job, job_int(job, "quantize_axis"), rank, &block_axis))
        return false;
    if (type_is_float(codes->type) || rank != 2 || axis != 0 || block_axis != 1)
        return JOB_DECLINE(job,
                           "only rows of integer codes, with blocks along them, are supported");
    if (codes->type == TYPE_UINT8 && !find_bits(job, &weights.bits))
        return false;
    weights.row_bytes = (size_t)codes->shape.dims[1];
    int64_t rows = codes->shape.dims[0];
    Shape shape = indices->shape;
    if (!find_blocks(job, (int64_t)(weights.row_bytes * (weights.bits ? 8 / weights.bits : 1)),
                     &weights) ||
        !check_sizes(job, &weights, (size_t)rows) ||
        !job_append_axis(job, &shape, (int64_t)weights.length))
        return false;
    Tensor *y = job_result(job, weights.scales->type, &shape);
    Tensor *wide = job_workspace(job, y, TYPE_FLOAT32);
    for (size_t i = 0; wide && i < indices->count; i++) {
        Whole row = cpu_whole(indices, i);
        float *target = (float *)wide->data + i * weights.length;
        if (row >= -rows && row < rows)
            dequantize_row(&weights, (size_t)(row < 0 ? row + rows : row), target);
        else
            memset(target, 0, weights.length * sizeof *target);
    }
    return wide && cpu_deliver(wide, y);
}

const CpuOperator CPU_BLOCKWISE_OPERATORS[] = {
    {"MatMulNBits", multiply_blocks},
    {"GatherBlockQuantized", gather_blocks},
    {0},
};
