// Operators that make a tensor from attributes, sizes or a rule.
#include "oracle/arithmetic.h"
#include "oracle/operators/tensor/moving.h"
#include "oracle/rounding.h"

#include <string.h>

static const Rule RANGE_ENDLESS = {"range-without-count", BASIS_SILENT,
                                   "a step of zero, or an input that is not finite, gives no count",
                                   .permits_error = true};
static const Rule RANGE_COUNT = {
    "range-count", BASIS_SILENT,
    "the count depends on the precision in which it is computed, which is not settled"};
static const Rule ONE_HOT_NO_CLASSES = {"one-hot-no-classes", BASIS_SILENT,
                                        "a depth of zero leaves no valid index",
                                        .permits_error = true};
static const Rule ONE_HOT_NEGATIVE = {
    "one-hot-negative-index", BASIS_SILENT,
    "before opset 11, a negative index is both forbidden and said to select nothing",
    .permits_error = true};
static const Rule ONE_HOT_SCALAR = {
    "one-hot-scalar", BASIS_SILENT,
    "the text admits a scalar index, and the official shape inference refuses it",
    .permits_error = true};
static const Rule ONE_HOT_CAST = {"one-hot-index-cast", BASIS_UNDEFINED,
                                  "an index is cast to int64, which does not hold this value"};

static void output_concrete(Call *call, const Tensor *tensor) {
    Value value = value_of_tensor(CLONE(call->arena, tensor));
    call_set_output(call, 0,
                    allowed_from_value(call->arena, call->evaluation->profile, &value, NULL));
}

static Tensor constant_tensor(const Attribute *value) {
    switch (value->kind) {
    case ATTRIBUTE_FLOAT: return (Tensor){TYPE_FLOAT32, .count = 1, .data = (void *)&value->real};
    case ATTRIBUTE_INT: return (Tensor){TYPE_INT64, .count = 1, .data = (void *)&value->integer};
    case ATTRIBUTE_STRING: return (Tensor){TYPE_STRING, .count = 1, .data = (void *)&value->text};
    case ATTRIBUTE_FLOATS:
        return (Tensor){TYPE_FLOAT32, STORED_RAW, SHAPE((int64_t)value->reals.count),
                        value->reals.count, (void *)value->reals.items};
    case ATTRIBUTE_INTS:
        return (Tensor){TYPE_INT64, STORED_RAW, SHAPE((int64_t)value->integers.count),
                        value->integers.count, (void *)value->integers.items};
    case ATTRIBUTE_STRINGS:
        return (Tensor){TYPE_STRING, STORED_RAW, SHAPE((int64_t)value->texts.count),
                        value->texts.count, (void *)value->texts.items};
    default: return *value->tensor;
    }
}

static void run_constant(Call *call) {
    const Attributes *attributes = &call->node->attributes;
    REQUIRE(call,
            attributes->count == 1 && schema_attribute(call->node->schema, attributes->items->name),
            "it needs exactly one value");
    Tensor tensor = constant_tensor(attributes->items);
    if (!tensor.count)
        tensor.data = call_allocate(call, 0, 1);
    output_concrete(call, &tensor);
}

// The result stays concrete, since models make whole weight matrices this way.
static void run_constant_of_shape(Call *call) {
    static const float ZERO = 0;
    const Attribute *given = node_attribute(call->node, "value");
    Tensor value =
        given ? *given->tensor : (Tensor){TYPE_FLOAT32, .count = 1, .data = (void *)&ZERO};
    const Schema *schema = call->node->schema;
    TypeSet types = schema->constraints[schema_output(schema, 0)->constraint].tensors;
    REQUIRE(call, value.count == 1 && type_set_has(types, value.type),
            "the value is not one element of a type that the output can have");
    Shape shape = call_shape_of(call, call_list(call, call->inputs[0]));
    Allowed *y = call_concrete(call, value.type, &shape, NULL);
    size_t size = type_size(value.type);
    for (size_t i = 0; i < y->count; i++) {
        if (i % (1 << 20) == 0)
            call_poll(call);
        memcpy((char *)y->concrete->data + i * size, value.data, size);
    }
    call_set_output(call, 0, y);
}

static int64_t clamped_axis(int64_t axis, int rank) {
    return axis < 0 ? GREATER(axis + rank, 0) : LESSER(axis, rank);
}

static void run_shape(Call *call) {
    const Shape *shape = &call->inputs[0]->shape;
    const Attribute *given = node_attribute(call->node, "end");
    int64_t start = clamped_axis(node_int(call->node, "start"), shape->rank);
    int64_t end = given ? clamped_axis(given->integer, shape->rank) : shape->rank;
    Allowed *y = call_output(call, 0, TYPE_INT64, &SHAPE(GREATER(end - start, 0)));
    for (int64_t axis = start; axis < end; axis++)
        y->cells[axis - start] = cell_exact(shape->dims[axis]);
}

static void run_size(Call *call) {
    call_output(call, 0, TYPE_INT64, &SCALAR)->cells[0] = cell_exact(call->inputs[0]->count);
}

static Number steps_to_cover(Number quotient) { return quotient > 0 ? ceill(quotient) : 0; }

// Whether the count is the same in each precision that the prose or the function body suggests:
// the difference is taken in one type, and divided in another.
static bool count_is_firm(ElementType type, Number span, Number delta, Number count) {
    const ElementType types[] = {TYPE_FLOAT32, TYPE_FLOAT64, type};
    size_t known = type_is_float(type) ? 3 : 2;
    bool firm = steps_to_cover(span / delta) == count;
    for (size_t i = 0; i < known * known; i++) {
        ElementType subtracting = types[i / known], dividing = types[i % known];
        Number dividend = round_to_float(dividing, round_to_float(subtracting, span));
        Number quotient = round_to_float(dividing, dividend / round_to_float(dividing, delta));
        firm &= steps_to_cover(quotient) == count;
    }
    return firm;
}

static int64_t range_count(Call *call, const Arithmetic *math, Cell start, Cell limit, Cell delta) {
    Cell span = cell_subtract(math, limit, start);
    if (span.open || delta.open)
        call_doubt(call, span.open ? span.rule : delta.rule);
    else if (!cell_is_finite(span) || !cell_is_finite(delta) || cell_spans(delta, 0))
        call_doubt(call, &RANGE_ENDLESS);
    Number count = steps_to_cover((limit.nominal - start.nominal) / delta.nominal);
    if (isinf(count))
        return 0;
    // The count is monotonic in the span and in the step, so the corners decide.
    for (int corner = 0; corner < 4 && !call->doubt; corner++)
        if (!count_is_firm(math->type, corner & 1 ? limit.high - start.low : limit.low - start.high,
                           corner & 2 ? delta.high : delta.low, count))
            call_doubt(call, &RANGE_COUNT);
    if (count > INT64_MAX)
        call_beyond(call, "the range is too long");
    return (int64_t)count;
}

static void run_range(Call *call) {
    Cell start = call_single(call, call->inputs[0]), limit = call_single(call, call->inputs[1]);
    Cell delta = call_single(call, call->inputs[2]);
    ElementType type = call->inputs[0]->type;
    bool stashed = (type == TYPE_FLOAT16 || type == TYPE_BFLOAT16) &&
                   node_int(call->node, "stash_type") == TYPE_FLOAT32;
    const Arithmetic *math = call_math(call, stashed ? TYPE_FLOAT32 : type);
    Allowed *y = call_output(call, 0, type, &SHAPE(range_count(call, math, start, limit, delta)));
    // The prose multiplies the step, and the function body adds it again and again.
    Cell added = start;
    for (size_t i = 0; i < y->count; i++) {
        Cell multiplied = cell_add(math, start, cell_multiply(math, cell_constant(math, i), delta));
        allowed_put(y, i, cell_union(multiplied, added));
        added = cell_add(math, added, delta);
    }
}

static void run_eye_like(Call *call) {
    const Allowed *x = call->inputs[0];
    REQUIRE(call, x->shape.rank == 2, "the input is not a matrix");
    ElementType type =
        node_attribute(call->node, "dtype") ? call_type_attribute(call, "dtype", 0) : x->type;
    int64_t diagonal = node_int(call->node, "k"), columns = x->shape.dims[1];
    Allowed *y = call_output(call, 0, type, &x->shape);
    for (int64_t i = 0; i < (int64_t)y->count; i++)
        y->cells[i] = cell_exact(i % columns - i / columns == diagonal);
}

// Floats are cast to int64, which cuts toward zero.
static Cell whole_index(const Allowed *tensor, size_t index) {
    Cell cell = cell_map_rising(allowed_get(tensor, index), truncl);
    bool fits = !cell.nan && cell.low >= INT64_MIN && cell.high <= INT64_MAX;
    return cell.open || fits || tensor->math->integer ? cell
                                                      : cell_open(&ONE_HOT_CAST, cell.nominal);
}

static int64_t one_hot_depth(Call *call) {
    const Allowed *given = call->inputs[1];
    REQUIRE(call, given->count == 1 && given->shape.rank <= 1, "the depth is not one number");
    Cell depth = whole_index(given, 0);
    REQUIRE(call, depth.nominal >= 0 && depth.nominal <= INT64_MAX,
            "the depth is negative or too large");
    if (!cell_is_exact(depth))
        call_doubt(call, depth.open ? depth.rule : &RULE_ROUNDING);
    if (depth.nominal == 0)
        call_excuse(call, &ONE_HOT_NO_CLASSES);
    return (int64_t)depth.nominal;
}

// Whether an index selects a class, counted from the front or from the back.
static Cell selects(Call *call, Cell index, int64_t class, int64_t depth) {
    const Arithmetic *math = call_math(call, TYPE_INT64);
    Cell from_back = cell_equal(math, index, cell_exact(class - depth));
    if (call->version < NEGATIVES_VERSION && index.low < 0) {
        call_excuse(call, &ONE_HOT_NEGATIVE);
        from_back = cell_union(cell_exact(false), from_back);
    }
    return cell_max(math, cell_equal(math, index, cell_exact(class)), from_back);
}

static void run_one_hot(Call *call) {
    const Allowed *indices = call->inputs[0], *values = call->inputs[2];
    REQUIRE(call, shape_equal(&values->shape, &SHAPE(2)), "the values are not a list of two");
    Cell off = allowed_get(values, 0), on = allowed_get(values, 1);
    if (!indices->shape.rank)
        call_excuse(call, &ONE_HOT_SCALAR);
    int64_t depth = one_hot_depth(call);
    Shape shape = indices->shape;
    call_append_dim(call, &shape, depth);
    int axis = call_axis(call, node_int(call->node, "axis"), shape.rank);
    for (int later = axis + 1; later < shape.rank; later++)
        shape.dims[later] = indices->shape.dims[later - 1];
    shape.dims[axis] = depth;
    Allowed *y = call_output(call, 0, values->type, &shape);
    size_t inner = shape_span(&shape, axis + 1, shape.rank);
    for (size_t i = 0; i < y->count; i++) {
        size_t slice = i / inner;
        Cell index = whole_index(indices, slice / (size_t)depth * inner + i % inner);
        y->cells[i] = cell_select(selects(call, index, (int64_t)slice % depth, depth), on, off);
    }
}

const Operator CREATION_OPERATORS[] = {
    {"Constant", run_constant}, {"ConstantOfShape", run_constant_of_shape},
    {"Shape", run_shape},       {"Size", run_size},
    {"Range", run_range},       {"EyeLike", run_eye_like},
    {"OneHot", run_one_hot},    {0},
};
