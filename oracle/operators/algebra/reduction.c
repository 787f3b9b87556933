// The Reduce operators, and the running sums and products.
#include "oracle/functions.h"
#include "oracle/operators/algebra/lanes.h"
#include "oracle/operators/algebra/product.h"
#include "oracle/operators/algebra/softmax.h"
#include "oracle/rounding.h"
#include "oracle/sum.h"

static const Rule NOTHING_TO_REDUCE = {
    "empty-reduction", BASIS_UNDEFINED,
    "the mean of no values is undefined, and so is their log-sum in a type without infinity",
    .permits_error = true};

typedef struct {
    const Call *call;
    const Arithmetic *math;
    const Cell *cells;
    size_t count;
} Set;

typedef struct {
    Cell (*reduce)(Set set);
} Reduction;

static Sum sum_of(Set set) {
    Sum sum = sum_begin(set.math);
    for (size_t i = 0; i < set.count; i++)
        sum_add(&sum, set.cells[i]);
    return sum;
}

static Cell total(Set set) {
    Sum sum = sum_of(set);
    return sum_end(&sum);
}

static Cell mean(Set set) {
    if (!set.count)
        return cell_open(&NOTHING_TO_REDUCE, NAN);
    Sum sum = sum_of(set);
    return sum_end_mean(&sum, set.count);
}

static Cell total_magnitude(Set set) {
    Sum sum = sum_begin(set.math);
    for (size_t i = 0; i < set.count; i++)
        sum_add(&sum, cell_abs(set.math, set.cells[i]));
    return sum_end(&sum);
}

static Cell total_square(Set set) {
    Sum sum = sum_begin(set.math);
    for (size_t i = 0; i < set.count; i++) {
        Cell size = cell_abs(set.math, set.cells[i]);
        sum_add_product(&sum, size, size);
    }
    return sum_end(&sum);
}

// The integers that a real result may be rounded to, in either direction.
static Cell whole_neighbours(const Arithmetic *math, Cell real) {
    if (!real.open && !cell_is_finite(real))
        return cell_open(&RULE_INTEGER_FRACTION, real.nominal);
    real.low = floorl(real.low);
    real.high = ceill(real.high);
    return cell_round(math, real.low < real.high ? cell_under(&RULE_INTEGER_FRACTION, real) : real);
}

static Number float32_root(Number square) { return sqrtf(round_to_float(TYPE_FLOAT32, square)); }

// The function body takes its root in float32, whatever the type.
static Cell norm(Set set) {
    Cell square = total_square(set), root = cell_map_rising(square, sqrtl);
    if (set.math->integer)
        return whole_neighbours(set.math, cell_union(root, cell_map_rising(square, float32_root)));
    const Arithmetic *single = call_math(set.call, TYPE_FLOAT32);
    root = cell_union(root, cell_sqrt(set.math, square));
    return set.math->type == TYPE_FLOAT64
               ? cell_union(root, cell_sqrt(single, cell_round(single, square)))
               : root;
}

static Cell log_sum(Set set) {
    if (!set.math->integer)
        return cell_log(set.math, total(set));
    if (!set.count)
        return cell_open(&NOTHING_TO_REDUCE, 0);
    return whole_neighbours(set.math, cell_log(call_math(set.call, TYPE_FLOAT32), total(set)));
}

static Cell product(Set set) {
    Product product = product_begin(set.math);
    for (size_t i = 0; i < set.count; i++)
        product_multiply(&product, set.cells[i]);
    return product_end(&product);
}

static Cell fold(Set set, Cell (*function)(const Arithmetic *, Cell, Cell), Number if_empty) {
    Cell result = set.count ? set.cells[0] : cell_exact(if_empty);
    for (size_t i = 1; i < set.count; i++)
        result = function(set.math, result, set.cells[i]);
    return result;
}

static Cell greatest(Set set) {
    return fold(set, cell_max, set.math->integer ? set.math->lowest : -INFINITY);
}

static Cell least(Set set) {
    return fold(set, cell_min, set.math->integer ? set.math->largest : INFINITY);
}

static Cell log_sum_exp(Set set) {
    if (!set.math->integer)
        return cells_log_sum_exp(set.math, set.cells, set.count);
    if (!set.count)
        return cell_open(&NOTHING_TO_REDUCE, 0);
    // If each exponential is cut to an integer, only the greatest value is left.
    Cell real = cells_log_sum_exp(call_math(set.call, TYPE_FLOAT64), set.cells, set.count);
    return whole_neighbours(set.math, cell_union(real, greatest(set)));
}

static void run_reduce(Call *call) {
    const Allowed *x = call->inputs[0];
    const Reduction *reduction = call->row->details;
    AxisSet axes = call_reduced_axes(call, x->shape.rank);
    Shape shape = shape_reduced(&x->shape, axes, node_int(call->node, "keepdims"));
    Allowed *y = call_output(call, 0, x->type, &shape);
    Lanes lanes = call_lanes(call, x, axes);
    for (size_t i = 0; i < y->count; i++)
        allowed_put(
            y, i,
            reduction->reduce((Set){call, x->math, lanes_read(&lanes, i), lanes.groups.size}));
}

enum { SUMS, PRODUCTS };

static void run_cumulative(Call *call) {
    const Allowed *x = call->inputs[0];
    Integers given = call_integers(call, call->inputs[1]);
    REQUIRE(call, given.count == 1, "the axis is not one number");
    int axis = call_axis(call, given.items[0], x->shape.rank);
    bool reverse = node_int(call->node, "reverse"), sums = call->row->variant == SUMS;
    size_t lag = node_int(call->node, "exclusive") != 0;
    Allowed *y = call_output(call, 0, x->type, &x->shape);
    Groups lanes = call_groups(call, &x->shape, axis_span(axis, axis + 1));
    for (size_t lane = 0; lane < lanes.count; lane++) {
        Sum sum = sum_begin(x->math);
        Product product = product_begin(x->math);
        for (size_t step = 0; step < lanes.size; step++) {
            size_t place = reverse ? lanes.size - 1 - step : step;
            if (step >= lag) {
                size_t source = group_element(&lanes, lane, reverse ? place + lag : place - lag);
                if (sums)
                    sum_add(&sum, allowed_get(x, source));
                else
                    product_multiply(&product, allowed_get(x, source));
            }
            allowed_put(y, group_element(&lanes, lane, place),
                        sums ? sum_end(&sum) : product_end(&product));
        }
    }
}

const Operator REDUCTION_OPERATORS[] = {
    {"ReduceSum", run_reduce, .details = &(const Reduction){total}},
    {"ReduceMean", run_reduce, .details = &(const Reduction){mean}},
    {"ReduceL1", run_reduce, .details = &(const Reduction){total_magnitude}},
    {"ReduceSumSquare", run_reduce, .details = &(const Reduction){total_square}},
    {"ReduceL2", run_reduce, .details = &(const Reduction){norm}},
    {"ReduceLogSum", run_reduce, .details = &(const Reduction){log_sum}},
    {"ReduceLogSumExp", run_reduce, .details = &(const Reduction){log_sum_exp}},
    {"ReduceProd", run_reduce, .details = &(const Reduction){product}},
    {"ReduceMax", run_reduce, .details = &(const Reduction){greatest}},
    {"ReduceMin", run_reduce, .details = &(const Reduction){least}},
    {"CumSum", run_cumulative, .variant = SUMS},
    {"CumProd", run_cumulative, .variant = PRODUCTS},
    {0},
};
