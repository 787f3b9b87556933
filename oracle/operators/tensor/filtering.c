// Operators whose output has a size that depends on the values of their input.
#include "oracle/operators/tensor/moving.h"

#include <stdlib.h>
#include <string.h>

static const Rule COMPRESS_TOO_LONG = {"compress-long-condition", BASIS_SILENT,
                                       "a condition longer than the axis has no stated meaning",
                                       .permits_error = true};
static const Rule NONZERO_SCALAR = {"nonzero-scalar", BASIS_SILENT,
                                    "the shape of NonZero's result for a scalar is not settled",
                                    .permits_error = true};
static const Rule UNIQUE_ZEROS = {"unique-signed-zeros", BASIS_SILENT,
                                  "zeros of opposite signs may count as one value or as two"};
static const Rule UNIQUE_COLLATION = {"unique-collation", BASIS_SILENT,
                                      "no collation is named for sorting strings"};

// The input and the axis to work along. Without an axis, the input is flattened.
static const Allowed *input_along_axis(Call *call, int *axis) {
    const Allowed *x = call->inputs[0];
    bool given = node_attribute(call->node, "axis");
    *axis = given ? call_axis_attribute(call, x->shape.rank) : 0;
    return given ? x : call_reshaped(call, x, &SHAPE((int64_t)x->count));
}

static void run_compress(Call *call) {
    REQUIRE(call, call->inputs[0]->shape.rank, "the input is a scalar");
    int axis = 0;
    const Allowed *x = input_along_axis(call, &axis);
    Integers condition = call_list(call, call->inputs[1]);
    size_t length = (size_t)x->shape.dims[axis], count = 0;
    size_t *kept = SCRATCH(call, size_t, condition.count);
    if (condition.count > length)
        call_excuse(call, &COMPRESS_TOO_LONG);
    for (size_t i = 0; i < condition.count; i++) {
        if (condition.items[i] && i < length)
            kept[count++] = i;
        else if (condition.items[i])
            call_doubt(call, &COMPRESS_TOO_LONG);
    }
    call_set_output(call, 0, call_taken(call, x, axis, kept, count));
}

static bool is_nonzero(Call *call, Cell cell) {
    if (cell.open)
        call_doubt(call, cell.rule);
    else if (cell_spans(cell, 0) && !cell_is_exact(cell))
        call_doubt(call, &RULE_ROUNDING);
    return cell.is_text ? cell.text->size != 0 : cell.nominal != 0;
}

static void run_nonzero(Call *call) {
    const Allowed *x = call->inputs[0];
    int rank = x->shape.rank;
    if (!rank)
        call_doubt(call, &NONZERO_SCALAR);
    call_spend(call, x->count);
    size_t *found = SCRATCH(call, size_t, x->count), count = 0;
    for (size_t i = 0; i < x->count; i++)
        if (is_nonzero(call, allowed_get(x, i)))
            found[count++] = i;
    int64_t strides[MAX_RANK];
    shape_strides(&x->shape, strides);
    Allowed *y = call_output(call, 0, TYPE_INT64, &SHAPE(rank, (int64_t)count));
    Cell *next = y->cells;
    for (int axis = 0; axis < rank; axis++)
        for (size_t i = 0; i < count; i++)
            *next++ = cell_exact((int64_t)found[i] / strides[axis] % x->shape.dims[axis]);
}

// One of the subtensors that Unique compares.
typedef struct {
    const Cell *cells;
    size_t size, position;
} Subtensor;

// By nominal value, with NaN last and texts by their bytes.
static int compare_cells(const Cell *a, const Cell *b) {
    if (a->is_text && b->is_text) {
        size_t left = a->text->size, right = b->text->size, common = LESSER(left, right);
        int order = common ? memcmp(a->text->data, b->text->data, common) : 0;
        return order ? order : (left > right) - (left < right);
    }
    if (isnan(a->nominal) || isnan(b->nominal))
        return !isnan(b->nominal) - !isnan(a->nominal);
    return (a->nominal > b->nominal) - (a->nominal < b->nominal);
}

static int compare_subtensors(const void *first, const void *second) {
    const Subtensor *a = first, *b = second;
    for (size_t i = 0; i < a->size; i++) {
        int order = compare_cells(&a->cells[i], &b->cells[i]);
        if (order)
            return order;
    }
    return (a->position > b->position) - (a->position < b->position);
}

// Collations agree on words of small letters, and on little else.
static bool is_plain_word(const Bytes *text) {
    for (size_t i = 0; i < text->size; i++)
        if (text->data[i] < 'a' || text->data[i] > 'z')
            return false;
    return true;
}

// Why a runtime may order two cells unlike their nominal values, of which `a` is not the greater.
static const Rule *order_doubt(Cell a, Cell b, bool equal, ElementType type, bool sorted) {
    if (a.open || b.open)
        return a.open ? a.rule : b.rule;
    if (a.nan || b.nan)
        return &RULE_NAN_ORDER;
    if (type == TYPE_STRING)
        return equal || !sorted || (is_plain_word(a.text) && is_plain_word(b.text))
                   ? NULL
                   : &UNIQUE_COLLATION;
    if (!equal)
        return a.high < b.low ? NULL : &RULE_ROUNDING;
    if (!cell_is_exact(a) || !cell_is_exact(b))
        return &RULE_ROUNDING;
    bool same_sign = a.signed_zero && b.signed_zero && !signbit(a.nominal) == !signbit(b.nominal);
    return a.low == 0 && type_is_float(type) && !same_sign ? &UNIQUE_ZEROS : NULL;
}

// Whether two neighbours in the sorted order are equal. If all neighbours compare beyond doubt, so
// do all other pairs.
static bool neighbours_equal(Call *call, const Subtensor *a, const Subtensor *b, bool sorted) {
    bool equal = true;
    for (size_t i = 0; i < a->size && equal; i++) {
        equal = compare_cells(&a->cells[i], &b->cells[i]) == 0;
        const Rule *doubt =
            order_doubt(a->cells[i], b->cells[i], equal, call->inputs[0]->type, sorted);
        if (doubt)
            call_doubt(call, doubt);
    }
    return equal;
}

static const Subtensor *sorted_subtensors(Call *call, const Allowed *x, int axis) {
    size_t count = (size_t)x->shape.dims[axis];
    call_spend(call, ((Number)x->count + count) * log2l(count + 1.0L));
    Groups groups = call_groups(call, &x->shape, axis_span(0, x->shape.rank) ^ (1U << axis));
    Subtensor *subtensors = SCRATCH(call, Subtensor, count);
    Cell *cells = SCRATCH(call, Cell, x->count);
    for (size_t i = 0; i < count; i++) {
        subtensors[i] = (Subtensor){cells, groups.size, i};
        for (size_t member = 0; member < groups.size; member++)
            *cells++ = allowed_get(x, group_element(&groups, i, member));
    }
    qsort(subtensors, count, sizeof *subtensors, compare_subtensors);
    return subtensors;
}

static void output_list(Call *call, size_t index, const size_t *values, size_t count) {
    Allowed *list = call_output(call, index, TYPE_INT64, &SHAPE((int64_t)count));
    for (size_t i = 0; i < count; i++)
        list->cells[i] = cell_exact(values[i]);
}

static void run_unique(Call *call) {
    int64_t sorted = node_int(call->node, "sorted");
    REQUIRE(call, sorted == 0 || sorted == 1, "sorted is neither 0 nor 1");
    int axis = 0;
    const Allowed *x = input_along_axis(call, &axis);
    size_t length = (size_t)x->shape.dims[axis], count = 0;
    const Subtensor *order = sorted_subtensors(call, x, axis);

    // Ties are sorted by position, so the first of a run of equals is the first occurrence.
    size_t *leaders = SCRATCH(call, size_t, length);
    for (size_t i = 0; i < length; i++) {
        bool repeats = i && neighbours_equal(call, &order[i - 1], &order[i], sorted);
        leaders[order[i].position] = repeats ? leaders[order[i - 1].position] : order[i].position;
    }
    size_t *firsts = SCRATCH(call, size_t, length), *inverse = SCRATCH(call, size_t, length);
    size_t *counts = SCRATCH(call, size_t, length);
    for (size_t i = 0; i < length; i++) {
        size_t position = sorted ? order[i].position : i;
        if (leaders[position] == position) {
            inverse[position] = count;
            firsts[count++] = position;
        }
        inverse[position] = inverse[leaders[position]];
        counts[inverse[position]]++;
    }
    call_set_output(call, 0, call_taken(call, x, axis, firsts, count));
    output_list(call, 1, firsts, count);
    output_list(call, 2, inverse, length);
    output_list(call, 3, counts, count);
}

const Operator FILTERING_OPERATORS[] = {
    {"Compress", run_compress},
    {"NonZero", run_nonzero},
    {"Unique", run_unique},
    {0},
};
