// Det. Elimination gives the exact determinant of a nearby matrix, so the set is what a change of
// that size can make of the determinant.
#include "oracle/operators/algebra/lanes.h"

static const Rule BEYOND_FINITE = {
    "det-not-finite", BASIS_SILENT,
    "what becomes of overflow, infinity and NaN in a determinant depends on the algorithm"};

enum {
    LARGEST_CLOSED_FORM = 4, // libraries expand by cofactors up to this order
    SWEEPS = 6,              // more would only tighten the bound a little
};

typedef struct {
    size_t order;
    Number *entries;
} Matrix;

static Number *row_of(Matrix matrix, size_t row) { return matrix.entries + row * matrix.order; }

static Number dot(const Number *a, const Number *b, size_t count) {
    Number sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void load_nominal(Matrix matrix, const Cell *cells) {
    for (size_t i = 0; i < matrix.order * matrix.order; i++)
        matrix.entries[i] = cells[i].nominal;
}

// Replaces two rows by (cosine * a + sine * b, cosine * b - sine * a), which keeps the determinant.
static void rotate(Number *a, Number *b, size_t count, Number cosine, Number sine) {
    for (size_t i = 0; i < count; i++) {
        Number first = a[i];
        a[i] = cosine * first + sine * b[i];
        b[i] = cosine * b[i] - sine * first;
    }
}

typedef struct {
    Number determinant;
    Number factor_size; // the product of the Frobenius norms of L and U
} Elimination;

static Elimination eliminate(Matrix matrix) {
    size_t n = matrix.order;
    Number determinant = 1, lower_squares = n, upper_squares = 0;
    for (size_t k = 0; k < n; k++) {
        Number *pivot = row_of(matrix, k) + k, *greatest = pivot;
        for (size_t i = k + 1; i < n; i++)
            if (fabsl(row_of(matrix, i)[k]) > fabsl(*greatest))
                greatest = row_of(matrix, i) + k;
        if (greatest != pivot)
            rotate(pivot, greatest, n - k, 0, 1);
        determinant *= *pivot;
        upper_squares += dot(pivot, pivot, n - k);
        for (size_t i = k + 1; i < n && *pivot != 0; i++) {
            Number *row = row_of(matrix, i) + k, multiplier = *row / *pivot;
            lower_squares += multiplier * multiplier;
            for (size_t j = 0; j < n - k; j++)
                row[j] -= multiplier * pivot[j];
        }
    }
    return (Elimination){determinant, sqrtl(lower_squares * upper_squares)};
}

// Jacobi's method: the lengths of the rows tend to the singular values.
static void make_rows_orthogonal(Matrix matrix) {
    size_t n = matrix.order;
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (size_t i = 0; i < n; i++) {
            for (size_t j = i + 1; j < n; j++) {
                Number *a = row_of(matrix, i), *b = row_of(matrix, j), overlap = dot(a, b, n);
                if (overlap == 0)
                    continue;
                Number ratio = (dot(a, a, n) - dot(b, b, n)) / (2 * overlap);
                Number tangent = copysignl(1, ratio) / (fabsl(ratio) + sqrtl(1 + ratio * ratio));
                Number cosine = 1 / sqrtl(1 + tangent * tangent);
                rotate(a, b, n, cosine, cosine * tangent);
            }
        }
    }
}

typedef struct {
    Number error, reach; // the latter bounds the partial products
} Bound;

// By Hadamard's inequality, if each row moves by at most `change`, the determinant moves by no more
// than the product of the rows' lengths can.
static Bound perturbation_bound(Matrix matrix, Number change) {
    make_rows_orthogonal(matrix);
    Bound bound = {0, 1};
    Number product = 1;
    for (size_t i = 0; i < matrix.order; i++) {
        Number length = sqrtl(dot(row_of(matrix, i), row_of(matrix, i), matrix.order));
        bound.error = bound.error * (length + change) + product * change;
        bound.reach *= GREATER(length + change, 1);
        product *= length;
    }
    return bound;
}

// The terms of an expansion add up, in magnitude, to at most the product of the rows' sums.
static Bound expansion_bound(const Arithmetic *math, const Cell *cells, size_t n) {
    Bound bound = {n * (n + 1) * math->sum_unit / 2, 1};
    for (size_t i = 0; i < n; i++) {
        Number sum = 0;
        for (size_t j = 0; j < n; j++)
            sum += cell_magnitude(cells[i * n + j]);
        bound.error *= sum;
        bound.reach *= GREATER(sum, 1);
    }
    return bound;
}

static Cell determinant_of(const Arithmetic *math, const Cell *cells, Matrix scratch) {
    size_t n = scratch.order;
    load_nominal(scratch, cells);
    Elimination elimination = eliminate(scratch);
    Number nominal = elimination.determinant, radius_squares = 0;
    for (size_t i = 0; i < n * n; i++) {
        if (cells[i].open || !cell_is_finite(cells[i]))
            return cell_open(cells[i].open ? cells[i].rule : &BEYOND_FINITE, nominal);
        Number radius = GREATER(cells[i].high - cells[i].nominal, cells[i].nominal - cells[i].low);
        radius_squares += radius * radius;
    }
    // The backward error of LU is n roundings of |L||U|. It is doubled, as other pivots give other
    // factors.
    Number change = sqrtl(radius_squares) +
                    n * (2 * math->sum_unit * elimination.factor_size + n * math->underflow);
    load_nominal(scratch, cells);
    Bound bound = perturbation_bound(scratch, change);
    if (n <= LARGEST_CLOSED_FORM) {
        Bound expansion = expansion_bound(math, cells, n);
        bound = (Bound){bound.error + expansion.error, GREATER(bound.reach, expansion.reach)};
    }
    if (!(bound.reach * (1 + n * math->unit) <= math->largest))
        return cell_open(&BEYOND_FINITE, nominal);
    // The pivots may be multiplied by adding their logarithms.
    Number roundings = n * (1 + (nominal == 0 ? 0 : fabsl(logl(fabsl(nominal)))));
    Cell near = cell_widen(cell_exact(nominal), 0, bound.error + n * math->underflow * bound.reach);
    return cell_round(math, cell_widen(near, roundings * math->sum_unit, 0));
}

static void run_det(Call *call) {
    const Allowed *x = call->inputs[0];
    int rank = x->shape.rank;
    REQUIRE(call, rank >= 2 && x->shape.dims[rank - 1] == x->shape.dims[rank - 2],
            "the input does not end in square matrices");
    AxisSet axes = axis_span(rank - 2, rank);
    Shape shape = shape_reduced(&x->shape, axes, false);
    Allowed *y = call_output(call, 0, x->type, &shape);
    if (!y->count)
        return;
    size_t order = (size_t)x->shape.dims[rank - 1];
    call_spend(call, (Number)x->count * order * SWEEPS);
    Lanes matrices = call_lanes(call, x, axes);
    Matrix scratch = {order, SCRATCH(call, Number, matrices.groups.size)};
    for (size_t i = 0; i < y->count; i++)
        allowed_put(y, i, determinant_of(x->math, lanes_read(&matrices, i), scratch));
}

const Operator DETERMINANT_OPERATORS[] = {
    {"Det", run_det},
    {0},
};
