#include "oracle/operators/tensor/moving.h"

static const Rule EARLY_NEGATIVE = {
    "negative-before-opset-11", BASIS_CUSTOM,
    "before opset 11, a negative axis or index counts from the back only by custom",
    .permits_error = true};
static const Rule LIST_AS_SCALAR = {"list-as-scalar", BASIS_CUSTOM,
                                    "a tensor of one element stands for a scalar only by custom",
                                    .permits_error = true};
static const Rule TENSOR_AS_LIST = {"tensor-as-list", BASIS_CUSTOM,
                                    "a tensor whose rank is not 1 stands for a list only by custom",
                                    .permits_error = true};
static const Rule NO_ZERO = {"type-has-no-zero", BASIS_SILENT,
                             "float8e8m0 has no zero to fill with", .permits_error = true};

void call_note_negative(Call *call, int64_t value) {
    if (value < 0 && call->version < NEGATIVES_VERSION)
        call_excuse(call, &EARLY_NEGATIVE);
}

void call_note_negatives(Call *call, Integers values) {
    FOR_EACH (value, values)
        call_note_negative(call, *value);
}

int call_axis_attribute(Call *call, int rank) {
    int64_t axis = node_int(call->node, "axis");
    call_note_negative(call, axis);
    return call_axis(call, axis, rank);
}

bool call_list_named(Call *call, const char *name, Integers *list) {
    const Allowed *input = call_named_input(call, name);
    if (input && input->shape.rank != 1)
        call_excuse(call, &TENSOR_AS_LIST);
    return call_integers_named(call, name, list);
}

const int *call_listed_axes(Call *call, int rank, size_t count) {
    Integers listed;
    bool given = call_list_named(call, "axes", &listed);
    REQUIRE(call, given ? listed.count == count : count <= (size_t)rank,
            "there are values for %zu axes, not %zu", count, given ? listed.count : (size_t)rank);
    call_note_negatives(call, listed);
    call_axis_set(call, listed, rank);
    int *axes = SCRATCH(call, int, count);
    for (size_t i = 0; i < count; i++)
        axes[i] = given ? call_axis(call, listed.items[i], rank) : (int)i;
    return axes;
}

Integers call_list(Call *call, const Allowed *tensor) {
    REQUIRE(call, tensor->shape.rank == 1, "an input has rank %d where a list is needed",
            tensor->shape.rank);
    return call_integers(call, tensor);
}

Cell call_single(Call *call, const Allowed *tensor) {
    REQUIRE(call, tensor->count == 1, "an input has %zu elements where one is needed",
            tensor->count);
    if (tensor->shape.rank)
        call_excuse(call, &LIST_AS_SCALAR);
    return allowed_get(tensor, 0);
}

Cell cell_blank(ElementType type) {
    static const Bytes EMPTY = {(const uint8_t *)"", 0};
    if (type == TYPE_FLOAT8E8M0)
        return cell_open(&NO_ZERO, 1);
    return type == TYPE_STRING ? cell_text(&EMPTY) : cell_exact(0);
}

Cell cell_opened(const Rule *rule, Cell cell) {
    if (!cell.is_text)
        return cell_open(rule, cell.nominal);
    cell.open = true;
    cell.rule = rule;
    return cell;
}

Cell cell_either(const Rule *rule, Cell a, Cell b) {
    Cell both = cell_union(a, b);
    if (!a.open && !b.open && !cell_is_exact(both))
        both.rule = rule;
    return both;
}

Allowed *call_taken(Call *call, const Allowed *x, int axis, const size_t *positions, size_t count) {
    Shape shape = x->shape;
    shape.dims[axis] = (int64_t)count;
    size_t total = call_count(call, &shape), *offsets = SCRATCH(call, size_t, total);
    size_t inner = shape_span(&shape, axis + 1, shape.rank), length = (size_t)x->shape.dims[axis];
    for (size_t i = 0; i < total; i++) {
        size_t slice = i / inner;
        offsets[i] = (slice / count * length + positions[slice % count]) * inner + i % inner;
    }
    return call_gathered(call, x, &shape, offsets);
}
