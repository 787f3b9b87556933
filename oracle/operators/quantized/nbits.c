// MatMulNBits: a product with weights of a few bits, which are unpacked one column at a time.
#include "oracle/operators/quantized/nbits.h"

#include "oracle/operators/algebra/dot.h"
#include "oracle/operators/quantized/coarse.h"
#include "oracle/operators/quantized/packing.h"
#include "oracle/operators/tensor/routes.h"

static const Rule OMITTED_WEIGHTS = {
    "omitted-weights", BASIS_SILENT,
    "empty packed weights give zeros, but only some providers are said to take them",
    .permits_error = true};

// Earlier editions of the documentation have a vector, and quantizers still write one.
static bool is_table(const Allowed *tensor, int64_t rows, int64_t columns) {
    int64_t count = 0;
    return shape_equal(&tensor->shape, &SHAPE(rows, columns)) ||
           (checked_multiply(rows, columns, &count) && shape_equal(&tensor->shape, &SHAPE(count)));
}

static void check_parameters(Call *call, PackedProduct *product) {
    int64_t columns = (int64_t)product->columns, blocks = (int64_t)product->blocks;
    const Allowed *zero_points = product->zero_points, *groups = product->groups;
    REQUIRE(call, is_table(product->scales, columns, blocks),
            "there is not one scale for each block");
    if (zero_points && zero_points->type == TYPE_UINT8) {
        int64_t bytes = blocks_in(blocks, 8 / product->bits);
        REQUIRE(call, is_table(zero_points, columns, bytes),
                "there is not one packed zero point for each block");
        product->zero_point_bytes = (size_t)bytes;
    } else if (zero_points) {
        REQUIRE(call,
                zero_points->type == product->a->type && is_table(zero_points, columns, blocks),
                "there is not one zero point of A's type for each block");
    }
    REQUIRE(call,
            !groups || (groups->shape.rank == 1 &&
                        (groups->count == product->depth ||
                         groups->count == product->blocks * product->block_size)),
            "g_idx does not have one group for each of the K features");
}

PackedProduct call_packed_product(Call *call) {
    const Node *node = call->node;
    if (node_int(node, "weight_prepacked"))
        call_beyond(call, "the layout of prepacked weights is a provider's own");
    const Allowed *a = call->inputs[0], *codes = call->inputs[1], *bias = call_input(call, 5);
    int64_t depth = node_int(node, "K"), columns = node_int(node, "N");
    int64_t size = call_block_size(call), accuracy = node_int(node, "accuracy_level");
    int bits = call_code_bits(call), last = a->shape.rank - 1;
    REQUIRE(call, accuracy >= ACCURACY_UNSET && accuracy <= AS_INT8,
            "accuracy_level must be from 0 to 4");
    REQUIRE(call, last >= 0 && a->shape.dims[last] == depth, "the last axis of A is not K long");
    Shape packed = SHAPE(columns, blocks_in(depth, size), size / 8 * bits), shape = a->shape;
    bool fits = codes->shape.rank == packed.rank;
    for (int axis = 0; fits && axis < packed.rank; axis++)
        fits = !codes->shape.dims[axis] || codes->shape.dims[axis] == packed.dims[axis];
    REQUIRE(call, fits, "the shape of B does not follow from N, K, block_size and bits");
    REQUIRE(call, !bias || shape_equal(&bias->shape, &SHAPE(columns)), "the bias is not N long");
    shape.dims[last] = columns;
    call_spend(call, (Number)call_count(call, &shape) * depth);
    PackedProduct product = {.a = a,
                             .codes = codes,
                             .scales = call->inputs[2],
                             .zero_points = call_input(call, 3),
                             .groups = call_input(call, 4),
                             .bias = bias,
                             .shape = shape,
                             .rows = shape_span(&shape, 0, last),
                             .depth = (size_t)depth,
                             .columns = (size_t)columns,
                             .block_size = (size_t)size,
                             .blocks = (size_t)packed.dims[1],
                             .line_bytes = shape_span(&codes->shape, 1, 3),
                             .bits = bits,
                             .accuracy = (AccuracyLevel)accuracy};
    if (codes->count)
        check_parameters(call, &product);
    return product;
}

// A row of A, with what accuracy_level lets a kernel do to it.
static void load_row(Call *call, const PackedProduct *product, size_t row, Allowed *line) {
    const Arithmetic *narrow =
        call_math(call, product->accuracy == AS_FLOAT16 ? TYPE_FLOAT16 : TYPE_BFLOAT16);
    bool narrows = product->accuracy == AS_FLOAT16 || product->accuracy == AS_BFLOAT16;
    for (size_t k = 0; k < product->depth; k++) {
        Cell cell = allowed_get(product->a, row * product->depth + k);
        line->cells[k] = narrows ? cell_union(cell, cell_round(narrow, cell)) : cell;
    }
    size_t size = product->block_size;
    for (size_t k = 0; product->accuracy == AS_INT8 && k < product->depth; k += size) {
        size_t count = LESSER(product->depth - k, size);
        cells_allow_int8(line->cells + k, count, cells_magnitude(line->cells + k, count));
    }
}

static Cell zero_point_of(const PackedProduct *product, size_t column, size_t block) {
    if (!product->zero_points)
        return cell_exact(1 << (product->bits - 1));
    return product->zero_point_bytes
               ? packed_code(product->zero_points, column * product->zero_point_bytes, block,
                             product->bits)
               : allowed_get(product->zero_points, column * product->blocks + block);
}

// A kernel may scale the code and the zero point apart, and round each at its own size. One that
// works in int8 also sums them apart, over the blocks.
static Cell weight_of(const PackedProduct *product, Cell code, size_t column, size_t block,
                      Number *reach) {
    Cell zero_point = zero_point_of(product, column, block);
    Cell scale = allowed_get(product->scales, column * product->blocks + block);
    Cell weight = cell_dequantize(product->a->math, code, zero_point, scale);
    Number parts = (code.high + cell_magnitude(zero_point)) * cell_magnitude(scale);
    *reach = GREATER(*reach, GREATER(parts, code.high + cell_magnitude(zero_point)));
    Number roundings = product->accuracy == AS_INT8 ? 2 + product->blocks : 1;
    return isfinite(parts) ? cell_widen(weight, 0, roundings * FLT_EPSILON * parts) : weight;
}

// `reaches` gets the size of each weight's code and zero point together, scaled or not yet.
static void load_column(Call *call, const PackedProduct *product, size_t column, Allowed *line,
                        Number *reaches) {
    for (size_t k = 0; k < product->depth; k++) {
        Cell code = packed_code(product->codes, column * product->line_bytes, k, product->bits);
        Number *reach = &reaches[k];
        *reach = 0;
        if (!product->groups) {
            line->cells[k] = weight_of(product, code, column, k / product->block_size, reach);
            continue;
        }
        Cell group = allowed_get(product->groups, k);
        const Rule *fault = call_index_fault(call, group, 0, product->blocks - 1);
        Cell weight = fault ? cell_open(fault, 0)
                            : weight_of(product, code, column, (size_t)group.nominal, reach);
        for (size_t other = fault ? 0 : (size_t)group.low; !fault && other <= group.high; other++)
            weight = cell_union(weight, weight_of(product, code, column, other, reach));
        line->cells[k] = weight;
    }
}

static Cell allow_sums_apart(Cell total, const Line *row, const Number *reaches) {
    Number reach = 0;
    for (size_t k = 0; k < row->length; k++)
        reach += cell_magnitude(row->cells[k]) * reaches[k];
    return cell_allow_sums_apart(total, reach);
}

static void run_matmul_nbits(Call *call) {
    PackedProduct product = call_packed_product(call);
    Allowed *y = call_output(call, 0, product.a->type, &product.shape);
    if (!product.codes->count) {
        call_excuse(call, &OMITTED_WEIGHTS);
        for (size_t i = 0; product.bias && i < y->count; i++)
            y->cells[i] = allowed_get(product.bias, i % product.columns);
        return;
    }
    Allowed *cells = call_tensor(call, y->type, &SHAPE((int64_t)product.depth));
    Line *rows = SCRATCH(call, Line, product.rows),
         column = call_line(call, y->math, product.depth);
    for (size_t i = 0; i < product.rows; i++) {
        load_row(call, &product, i, cells);
        rows[i] = call_line(call, y->math, product.depth);
        line_load(&rows[i], cells, 0, 1, cell_exact(1));
    }
    call_spend(call, (Number)product.columns * product.depth);
    Number *reaches = SCRATCH(call, Number, product.depth);
    for (size_t j = 0; j < product.columns; j++) {
        load_column(call, &product, j, cells, reaches);
        line_load(&column, cells, 0, 1, cell_exact(1));
        for (size_t i = 0; i < product.rows; i++) {
            Sum sum = line_dot(&rows[i], &column);
            if (product.bias)
                sum_add(&sum, allowed_get(product.bias, j));
            Cell total = sum_end(&sum);
            allowed_put(y, i * product.columns + j,
                        product.accuracy == AS_INT8 ? allow_sums_apart(total, &rows[i], reaches)
                                                    : total);
        }
    }
}

const Operator NBITS_OPERATORS[] = {
    {"MatMulNBits", run_matmul_nbits},
    {0},
};
