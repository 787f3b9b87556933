// Operators that pick elements by their place in an order. Where ranges overlap, every element
// that could hold a place is allowed there.
#include "oracle/operators/algebra/lanes.h"

#include <stdlib.h>

static const Rule UNSTATED_TIE = {"arg-tie-unstated", BASIS_SILENT,
                                  "before version 12, any of equal extremes may be picked"};
static const Rule NO_CANDIDATES = {"arg-empty-axis", BASIS_SILENT,
                                   "an axis of length 0 has no index to give",
                                   .permits_error = true};
static const Rule UNSORTED = {"topk-unsorted", BASIS_UNDEFINED,
                              "with sorted=0 the k elements may come in any order"};
static const Rule NONE_WANTED = {"topk-zero", BASIS_UNDEFINED, "k must be positive",
                                 .permits_error = true};

enum { LEAST_FIRST = -1, GREATEST_FIRST = 1 };
typedef enum { TIES_TO_LAST = -1, TIES_TO_ANY, TIES_TO_FIRST } Ties;

typedef struct {
    int direction;
    Ties ties;
} Order;

// The greater score comes first, and then the lesser tie-break.
typedef struct {
    Number score;
    int64_t tie_break;
    size_t index;
} Key;

static bool precedes(Key a, Key b) {
    return a.score > b.score || (a.score == b.score && a.tie_break < b.tie_break);
}

static Key key_of(Order order, Number value, size_t index) {
    return (Key){isnan(value) ? INFINITY : order.direction * value, order.ties * (int64_t)index,
                 index};
}

// An element as it is nominally, and at its worst and best. Also used for a place in the order.
typedef struct {
    Key nominal, worst, best;
} Standing;

static Standing standing_of(Order order, const Cell *x, size_t index) {
    Cell cell = x[index];
    return (Standing){key_of(order, cell.nominal, index),
                      key_of(order, order.direction > 0 ? cell.low : cell.high, index),
                      key_of(order, order.direction > 0 ? cell.high : cell.low, index)};
}

static bool may_hold(Standing element, Standing place) {
    return !precedes(place.worst, element.best) && !precedes(element.worst, place.best);
}

static Standing first_place(Order order, const Cell *x, size_t count) {
    Standing first = standing_of(order, x, 0);
    for (size_t i = 1; i < count; i++) {
        Standing next = standing_of(order, x, i);
        first.nominal = precedes(next.nominal, first.nominal) ? next.nominal : first.nominal;
        first.worst = precedes(next.worst, first.worst) ? next.worst : first.worst;
        first.best = precedes(next.best, first.best) ? next.best : first.best;
    }
    return first;
}

// Why the cells have no order, or NULL if they have one.
static const Rule *disorder(const Cell *x, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (x[i].open || x[i].nan)
            return x[i].open ? x[i].rule : &RULE_NAN_ORDER;
    return NULL;
}

static Cell index_at(Order order, const Cell *x, size_t count, Standing place) {
    Cell index = cell_exact(place.nominal.index);
    size_t holders = 0;
    for (size_t i = 0; i < count; i++) {
        if (may_hold(standing_of(order, x, i), place)) {
            cell_include(&index, i);
            holders++;
        }
    }
    index.ends_only = holders == 2;
    return holders > 1 && order.ties == TIES_TO_ANY ? cell_under(&UNSTATED_TIE, index) : index;
}

static Cell first_index(Order order, const Cell *x, size_t count) {
    if (!count)
        return cell_open(&NO_CANDIDATES, 0);
    Standing first = first_place(order, x, count);
    const Rule *rule = disorder(x, count);
    return rule ? cell_open(rule, first.nominal.index) : index_at(order, x, count, first);
}

static void run_arg_extreme(Call *call) {
    const Allowed *x = call->inputs[0];
    int axis = call_axis(call, node_int(call->node, "axis"), x->shape.rank);
    Order order = {call->row->variant, TIES_TO_ANY};
    if (call->version >= 12)
        order.ties = node_int(call->node, "select_last_index") ? TIES_TO_LAST : TIES_TO_FIRST;
    if (!x->shape.dims[axis])
        call_doubt(call, &NO_CANDIDATES);
    AxisSet axes = axis_span(axis, axis + 1);
    Shape shape = shape_reduced(&x->shape, axes, node_int(call->node, "keepdims"));
    Allowed *y = call_output(call, 0, TYPE_INT64, &shape);
    Lanes lanes = call_lanes(call, x, axes);
    for (size_t i = 0; i < y->count; i++)
        allowed_put(y, i, first_index(order, lanes_read(&lanes, i), lanes.groups.size));
}

static void hardmax(const Arithmetic *math, const Cell *x, size_t count, Cell *y) {
    Order order = {GREATEST_FIRST, TIES_TO_FIRST};
    Standing first = first_place(order, x, count);
    Cell index = first_index(order, x, count);
    for (size_t i = 0; i < count; i++) {
        bool nominal = i == first.nominal.index;
        y[i] = index.open ? cell_open(index.rule, nominal) : cell_exact(nominal);
        if (!index.open && index.low < index.high && may_hold(standing_of(order, x, i), first)) {
            y[i] = cell_range(nominal, 0, 1);
            y[i].ends_only = true;
        }
    }
}

static void run_hardmax(Call *call) { call_normalize_lanes(call, hardmax); }

static int compare_keys(const void *a, const void *b) {
    const Key *first = a, *second = b;
    return precedes(*second, *first) - precedes(*first, *second);
}

// Whatever values the cells take, the one in place p lies between worst[p] and best[p].
typedef struct {
    Order order;
    size_t count;
    Key *nominal, *worst, *best;
} Ranking;

static void rank_cells(const Ranking *ranking, const Cell *x) {
    for (size_t i = 0; i < ranking->count; i++) {
        Standing standing = standing_of(ranking->order, x, i);
        ranking->nominal[i] = standing.nominal;
        ranking->worst[i] = standing.worst;
        ranking->best[i] = standing.best;
    }
    qsort(ranking->nominal, ranking->count, sizeof(Key), compare_keys);
    qsort(ranking->worst, ranking->count, sizeof(Key), compare_keys);
    qsort(ranking->best, ranking->count, sizeof(Key), compare_keys);
}

static Cell value_at(Order order, const Cell *x, Standing place) {
    Number worst = order.direction * place.worst.score, best = order.direction * place.best.score;
    return cell_range(x[place.nominal.index].nominal, LESSER(worst, best), GREATER(worst, best));
}

static size_t wanted_count(Call *call, int64_t length) {
    int64_t k = node_int(call->node, "k");
    const Allowed *given = call_input(call, 1);
    if (given) {
        REQUIRE(call, given->shape.rank == 1 && given->count == 1, "k is not a list of one number");
        k = call_integers(call, given).items[0];
    }
    REQUIRE(call, k >= 0 && k <= length, "k is negative or above the length of the axis");
    if (!k)
        call_doubt(call, &NONE_WANTED);
    return (size_t)k;
}

static void run_top_k(Call *call) {
    const Allowed *x = call->inputs[0];
    int axis = call_axis(call, node_int(call->node, "axis"), x->shape.rank);
    size_t count = (size_t)x->shape.dims[axis], k = wanted_count(call, x->shape.dims[axis]);
    bool largest = call->version < 11 || node_int(call->node, "largest");
    bool sorted = call->version < 11 || node_int(call->node, "sorted") || k == 1;
    Shape shape = x->shape;
    shape.dims[axis] = (int64_t)k;
    Allowed *values = call_output(call, 0, x->type, &shape);
    Allowed *indices = call_output(call, 1, TYPE_INT64, &shape);
    if (!values->count)
        return;
    call_spend(call, (Number)x->count * (k + 3 * log2l(count)));
    Order order = {largest ? GREATEST_FIRST : LEAST_FIRST, TIES_TO_FIRST};
    Ranking ranking = {order, count, SCRATCH(call, Key, count), SCRATCH(call, Key, count),
                       SCRATCH(call, Key, count)};
    Lanes lanes = call_lanes(call, x, axis_span(axis, axis + 1));
    Groups places = call_groups(call, &shape, axis_span(axis, axis + 1));
    for (size_t lane = 0; lane < places.count; lane++) {
        const Cell *cells = lanes_read(&lanes, lane);
        const Rule *rule = disorder(cells, count);
        rank_cells(&ranking, cells);
        for (size_t p = 0; p < k; p++) {
            Standing place = {ranking.nominal[p], ranking.worst[sorted ? p : k - 1],
                              ranking.best[sorted ? p : 0]};
            Cell value = value_at(order, cells, place),
                 index = index_at(order, cells, count, place);
            value.rule = index.rule = sorted ? NULL : &UNSORTED;
            size_t offset = group_element(&places, lane, p);
            allowed_put(values, offset, rule ? cell_open(rule, value.nominal) : value);
            allowed_put(indices, offset, rule ? cell_open(rule, index.nominal) : index);
        }
    }
}

const Operator RANKING_OPERATORS[] = {
    {"ArgMax", run_arg_extreme, .variant = GREATEST_FIRST},
    {"ArgMin", run_arg_extreme, .variant = LEAST_FIRST},
    {"Hardmax", run_hardmax},
    {"TopK", run_top_k},
    {0},
};
