// MatMul, Gemm, and the products of 8-bit matrices.
#include "backends/cpu/operators/algebra/bytes.h"
#include "backends/cpu/operators/conversion/quantize.h"
#include "backends/cpu/permutation.h"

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

static bool has_one_b(const Sizes *sizes) { return shape_count(&sizes->b_batch) == 1; }

// The product has its operands, and gets its batches here. With one B, all of A is one matrix.
static bool multiply(Job *job, const Sizes *sizes, const Tensor *a, Product product) {
    if (!a || !product.b)
        return false;
    size_t batches = shape_count(&sizes->batch);
    product.a = a->data;
    product.a_stride = product.b->depth;
    product.batches = has_one_b(sizes) ? 1 : batches;
    product.rows = (size_t)sizes->rows * batches / product.batches;
    if (has_one_b(sizes))
        return cpu_product_run(job, product);
    size_t *starts = job_buffer(job, 2 * batches, sizeof *starts);
    if (!starts)
        return false;
    WALK(walk, &sizes->batch, cpu_broadcast_strides(&sizes->a_batch, sizes->batch.rank),
         cpu_broadcast_strides(&sizes->b_batch, sizes->batch.rank)) {
        for (size_t i = 0; i < walk.length; i++) {
            starts[walk.start + i] = cpu_walk_at(&walk, 0, i) * product.rows * product.a_stride;
            starts[batches + walk.start + i] = cpu_walk_at(&walk, 1, i);
        }
    }
    product.a_starts = starts;
    product.b_choices = starts + batches;
    return cpu_product_run(job, product);
}

// Of the input B. The product gets its `c` here.
static bool multiply_plainly(Job *job, const Sizes *sizes, const Tensor *a, bool transposed,
                             Product *product, Tensor *y) {
    ElementType type = cpu_product_type(y->type);
    product->b =
        cpu_panels_of_input(job, 1, (size_t)sizes->depth, (size_t)sizes->columns, transposed);
    product->c = job_workspace(job, y, type);
    product->epilogue = cpu_chain_of(job, &y->shape);
    return multiply(job, sizes, job_converted(job, a, type), *product);
}

static bool matmul(Job *job) {
    const Tensor *a = job_input(job, 0), *b = job_input(job, 1);
    Sizes sizes;
    if (!find_sizes(job, &a->shape, &b->shape, &sizes))
        return false;
    Tensor *y = job_result(job, a->type, &sizes.result);
    Product product = {0};
    return y && multiply_plainly(job, &sizes, a, false, &product, y) && cpu_deliver(product.c, y);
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
        Tensor *upright = job_unfilled(job, a->type, &a_shape);
        if (!upright)
            return false;
        cpu_transpose_planes(job->context->threads, upright, a, shape_count(&sizes.a_batch),
                             (size_t)sizes.depth, (size_t)sizes.rows);
        a = upright;
    }
    // The usual layer needs no second pass.
    bool plain = y->type == TYPE_FLOAT32 && node_float(job->node, "alpha") == 1 &&
                 (!c || (node_float(job->node, "beta") == 1 && c->shape.rank == 1 &&
                         c->count == (size_t)sizes.columns));
    Product product = {.start = plain && c ? c->data : NULL};
    return multiply_plainly(job, &sizes, a, b_transposed, &product, y) &&
           (plain || scale_and_add(job, product.c, y));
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

// Gives the product its `b` and `start`, and returns its `a`.
static const Tensor *prepare_bytes(Job *job, const Sizes *sizes, size_t b_index, size_t a_zero,
                                   size_t b_zero, Product *product) {
    size_t depth = (size_t)sizes->depth, columns = (size_t)sizes->columns;
    Tensor views[2];
    Coded a = {job_input(job, 0),
               aligned(job_input(job, a_zero), true, &views[0]),
               {shape_count(&sizes->a_batch) * (size_t)sizes->rows, depth, 1}};
    Coded b = {job_input(job, b_index),
               aligned(job_input(job, b_zero), false, &views[1]),
               {shape_count(&sizes->b_batch), depth, columns}};
    if (!(product->b = cpu_kept_byte_panels(job, &a))) {
        Terms terms;
        const Tensor *words = cpu_right_words(job, has_one_b(sizes) ? &a : NULL, &b, &terms);
        Matrices matrices = {.values = words,
                             .count = b.lanes.outer,
                             .columns = columns,
                             .run_count = 1,
                             .run_length = words ? (size_t)words->shape.dims[1] : 0,
                             .column_stride = 1,
                             .term_stride = columns};
        bool fixed = job_is_constant(job, b_index) && (!b.zero || job_is_constant(job, b_zero));
        product->b = cpu_panels_of(job, terms, &matrices, fixed);
    }
    return product->b && cpu_start_byte_sums(job, &a, NULL, product)
               ? cpu_left_words(job, &a, product->b->terms)
               : NULL;
}

// Fused, it has taken in a Cast to float32.
static bool matmul_integer(Job *job) {
    Sizes sizes;
    if (!find_sizes(job, &job_input(job, 0)->shape, &job_input(job, 1)->shape, &sizes))
        return false;
    Tensor *y =
        job_result(job, cpu_node_is_own(job->node) ? TYPE_FLOAT32 : TYPE_INT32, &sizes.result);
    if (!y)
        return false;
    Product product = {.c = y, .epilogue = cpu_chain_of(job, &y->shape)};
    const Tensor *a = prepare_bytes(job, &sizes, 1, 2, 3, &product);
    return multiply(job, &sizes, a, product);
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
    Product product = {0};
    if (!y || !(a = prepare_bytes(job, &sizes, B, A_ZERO, B_ZERO, &product)))
        return false;
    Tensor a_scale = {0}, b_scale = {0};
    aligned(job_input(job, A_SCALE), true, &a_scale);
    aligned(job_input(job, B_SCALE), false, &b_scale);
    Shape shape = sizes.batch;
    shape.dims[shape.rank++] = sizes.rows;
    shape.dims[shape.rank++] = sizes.columns;
    REQUIRE(job,
            cpu_broadcasts_to(&a_scale.shape, &shape) && cpu_broadcasts_to(&b_scale.shape, &shape),
            "a scale has the wrong shape");
    double y_scale = cpu_real(job_input(job, Y_SCALE), 0), zero = cpu_real(y_zero, 0);
    if (a_scale.count == 1 && b_scale.shape.rank <= 1 &&
        cpu_requantize_in_product(job, &(Rescaling){cpu_real(&a_scale, 0), y_scale, zero, &b_scale},
                                  y, &product))
        return multiply(job, &sizes, a, product);
    const Tensor *sums = product.c = job_workspace(job, y, TYPE_INT32);
    if (!multiply(job, &sizes, a, product))
        return false;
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
    {"Gemm", gemm},
    {"MatMulInteger", matmul_integer},
    {"QLinearMatMul", qlinear_matmul},
    {0},
};
