// MatMul, Gemm, and the products of 8-bit matrices.
#include "backends/cpu/operators/algebra/product.h"
#include "backends/cpu/operators/conversion/quantize.h"

#include <math.h>

typedef struct {
    Shape a_batch, b_batch, batch; // all but the last two axes
    int64_t rows, depth, columns;
    Shape result;
} Sizes;

static Shape batch_of(const Shape *shape) {
    Shape batch = *shape;
    batch.rank = GREATER(shape->rank - 2, 0);
    return batch;
}

static bool find_sizes(Job *job, const Shape *a, const Shape *b, Sizes *sizes) {
    REQUIRE(job, a->rank && b->rank, "a scalar is no matrix");
    *sizes = (Sizes){batch_of(a),          batch_of(b),
                     batch_of(a),          a->rank > 1 ? a->dims[a->rank - 2] : 1,
                     a->dims[a->rank - 1], b->rank > 1 ? b->dims[b->rank - 1] : 1};
    REQUIRE(job,
            b->dims[sizes->b_batch.rank] == sizes->depth &&
                cpu_broadcast(&sizes->batch, &sizes->b_batch),
            "the shapes do not match");
    sizes->result = sizes->batch;
    if (a->rank > 1)
        sizes->result.dims[sizes->result.rank++] = sizes->rows;
    if (b->rank > 1)
        sizes->result.dims[sizes->result.rank++] = sizes->columns;
    return true;
}

// The product has its tensors, and gets the rest here.
static bool multiply(Job *job, const Sizes *sizes, bool b_transposed, Product *product) {
    bool one_b = shape_count(&sizes->b_batch) == 1;
    size_t batches = shape_count(&sizes->batch);
    product->batches = one_b ? 1 : batches;
    product->rows = (size_t)sizes->rows * (one_b ? batches : 1);
    product->depth = (size_t)sizes->depth;
    product->columns = (size_t)sizes->columns;
    product->b_is_fixed = product->b_is_fixed && one_b;
    if (!product->a || !product->b || !product->c || !cpu_product_prepare(job, product))
        return false;
    WALK(walk, one_b ? &SCALAR : &sizes->batch,
         cpu_broadcast_strides(&sizes->a_batch, sizes->batch.rank),
         cpu_broadcast_strides(&sizes->b_batch, sizes->batch.rank)) {
        for (size_t i = 0; i < walk.length; i++) {
            size_t left = cpu_walk_at(&walk, 0, i), right = cpu_walk_at(&walk, 1, i);
            product->a_starts[walk.start + i] = left * product->rows * product->depth;
            product->b_starts[walk.start + i] = right * product->depth * product->columns;
        }
    }
    for (size_t k = 0; k < product->depth; k++)
        product->b_rows[k] = b_transposed ? k : k * product->columns;
    for (size_t j = 0; j < product->columns; j++)
        product->b_columns[j] = b_transposed ? j * product->depth : j;
    return cpu_product_run(job, product);
}

static bool matmul(Job *job) {
    const Tensor *a = job_input(job, 0), *b = job_input(job, 1);
    Sizes sizes;
    if (!find_sizes(job, &a->shape, &b->shape, &sizes))
        return false;
    Tensor *y = job_result(job, a->type, &sizes.result);
    if (!y)
        return false;
    ElementType type = cpu_product_type(y->type);
    Product product = {.a = job_converted(job, a, type),
                       .b = job_converted(job, b, type),
                       .c = cpu_workspace(job, y, type),
                       .b_is_fixed = job_is_constant(job, 1),
                       .epilogue = cpu_chain_of(job, &y->shape)};
    if (!multiply(job, &sizes, false, &product))
        return false;
    cpu_deliver(product.c, y);
    return true;
}

static Shape matrix_shape(const Tensor *matrix, bool transposed) {
    Shape shape = matrix->shape;
    for (int back = 1; transposed && back <= 2; back++)
        shape.dims[shape.rank - back] = matrix->shape.dims[shape.rank - 3 + back];
    return shape;
}

static bool is_whole(double x) { return x == floor(x) && fabs(x) < 0x1p62; }

static bool scale_and_add(Job *job, const Tensor *products, Tensor *y) {
    double alpha = node_float(job->node, "alpha"), beta = node_float(job->node, "beta");
    const Tensor *c = beta != 0 ? job_input(job, 2) : NULL;
    bool real = type_is_float(y->type);
    if (!real && !(is_whole(alpha) && (!c || is_whole(beta))))
        return JOB_DECLINE(job, "integers with a fractional factor are not supported");
    WALK(walk, &y->shape, cpu_broadcast_strides(c ? &c->shape : &SCALAR, y->shape.rank)) {
        for (size_t i = 0; i < walk.length; i++) {
            size_t at = walk.start + i, c_at = cpu_walk_at(&walk, 0, i);
            if (real)
                cpu_set_real(y, at,
                             alpha * cpu_real(products, at) + (c ? beta * cpu_real(c, c_at) : 0));
            else
                cpu_set_whole(y, at,
                              (int64_t)alpha * cpu_whole(products, at) +
                                  (c ? (int64_t)beta * cpu_whole(c, c_at) : 0));
        }
    }
    return true;
}

static bool gemm(Job *job) {
    const Tensor *a = job_input(job, 0), *b = job_input(job, 1), *c = job_input(job, 2);
    bool a_transposed = a->shape.rank > 1 && job_int(job, "transA"),
         b_transposed = job_int(job, "transB");
    REQUIRE(job, (a->shape.rank == 2 || job_version(job) >= 29) && b->shape.rank == 2,
            "A and B must be matrices");
    Shape a_shape = matrix_shape(a, a_transposed), b_shape = matrix_shape(b, b_transposed);
    Sizes sizes;
    if (!find_sizes(job, &a_shape, &b_shape, &sizes))
        return false;
    REQUIRE(job, !c || cpu_broadcasts_to(&c->shape, &sizes.result), "C does not broadcast");
    Tensor *y = job_result(job, a->type, &sizes.result);
    if (!y)
        return false;
    if (a_transposed) {
        Tensor *upright = job_temporary(job, a->type, &a_shape);
        if (!upright)
            return false;
        Strides strides = cpu_strides(&a_shape);
        strides.along[a_shape.rank - 2] = 1;
        strides.along[a_shape.rank - 1] = sizes.rows;
        cpu_copy_strided(upright, &a_shape, a, 0, strides);
        a = upright;
    }
    ElementType type = cpu_product_type(y->type);
    Product product = {.a = job_converted(job, a, type),
                       .b = job_converted(job, b, type),
                       .c = cpu_workspace(job, y, type),
                       .b_is_fixed = job_is_constant(job, 1)};
    return multiply(job, &sizes, b_transposed, &product) && scale_and_add(job, product.c, y);
}

// A scale or zero point with a shape that broadcasts. A vector for A has one element a row.
static const Tensor *aligned(const Tensor *parameter, bool by_row, Tensor *view) {
    if (!parameter)
        return NULL;
    *view = *parameter;
    if (view->count == 1)
        view->shape = SCALAR;
    else if (by_row && view->shape.rank == 1)
        view->shape = SHAPE(view->count, 1);
    return view;
}

static bool multiply_bytes(Job *job, Sizes sizes, size_t b_index, size_t a_zero, size_t b_zero,
                           Tensor *sums) {
    size_t depth = (size_t)sizes.depth;
    Lanes a_lanes = {shape_count(&sizes.a_batch) * (size_t)sizes.rows, depth, 1};
    Lanes b_lanes = {shape_count(&sizes.b_batch), depth, (size_t)sizes.columns};
    Tensor view;
    Product product = {.c = sums};
    product.b_is_fixed =
        job_is_constant(job, b_index) && (!job_input(job, b_zero) || job_is_constant(job, b_zero));
    product.a =
        cpu_pair_up(job, job_input(job, 0), aligned(job_input(job, a_zero), true, &view), a_lanes);
    // Once its panels are kept, B is not read again.
    product.b = job->memo ? product.a
                          : cpu_pair_up(job, job_input(job, b_index),
                                        aligned(job_input(job, b_zero), false, &view), b_lanes);
    sizes.depth = (sizes.depth + 1) / 2;
    return multiply(job, &sizes, false, &product);
}

static bool matmul_integer(Job *job) {
    Sizes sizes;
    if (!find_sizes(job, &job_input(job, 0)->shape, &job_input(job, 1)->shape, &sizes))
        return false;
    Tensor *y = job_result(job, TYPE_INT32, &sizes.result);
    return y && multiply_bytes(job, sizes, 1, 2, 3, y);
}

static bool qlinear_matmul(Job *job) {
    enum { A, A_SCALE, A_ZERO, B, B_SCALE, B_ZERO, Y_SCALE, Y_ZERO };
    const Tensor *a = job_input(job, A), *b = job_input(job, B), *y_zero = job_input(job, Y_ZERO);
    if (type_is_float(a->type) || type_is_float(b->type) || type_is_float(y_zero->type))
        return JOB_DECLINE(job, "float8 is not supported");
    if (y_zero->count != 1 || job_input(job, Y_SCALE)->count != 1)
        return JOB_DECLINE(job, "the output must have one scale");
    Sizes sizes;
    if (!find_sizes(job, &a->shape, &b->shape, &sizes))
        return false;
    Tensor *y = job_result(job, y_zero->type, &sizes.result);
    Tensor *sums = y ? job_temporary(job, TYPE_INT32, &y->shape) : NULL;
    if (!sums || !multiply_bytes(job, sizes, B, A_ZERO, B_ZERO, sums))
        return false;
    Tensor a_scale, b_scale;
    aligned(job_input(job, A_SCALE), true, &a_scale);
    aligned(job_input(job, B_SCALE), false, &b_scale);
    Shape shape = sizes.batch;
    shape.dims[shape.rank++] = sizes.rows;
    shape.dims[shape.rank++] = sizes.columns;
    REQUIRE(job,
            cpu_broadcasts_to(&a_scale.shape, &shape) && cpu_broadcasts_to(&b_scale.shape, &shape),
            "a scale has the wrong shape");
    double y_scale = cpu_real(job_input(job, Y_SCALE), 0), zero = cpu_real(y_zero, 0);
    WALK(walk, &shape, cpu_broadcast_strides(&a_scale.shape, shape.rank),
         cpu_broadcast_strides(&b_scale.shape, shape.rank)) {
        for (size_t i = 0; i < walk.length; i++) {
            double scale = cpu_real(&a_scale, cpu_walk_at(&walk, 0, i)) *
                           cpu_real(&b_scale, cpu_walk_at(&walk, 1, i));
            int32_t sum = ((const int32_t *)sums->data)[walk.start + i];
            cpu_set_quantized(y, walk.start + i, sum * scale / y_scale, zero);
        }
    }
    return true;
}

const CpuOperator CPU_MATMUL_OPERATORS[] = {
    {"MatMul", matmul},
    {"FusedMatMul", matmul, .own = true},
    {"Gemm", gemm},
    {"MatMulInteger", matmul_integer},
    {"QLinearMatMul", qlinear_matmul},
    {0},
};
