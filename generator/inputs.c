#include "generator/inputs.h"

#include "generator/values.h"
#include "model/describe.h"
#include "oracle/rounding.h"

// Nodes between an input and the table that it indexes.
enum { MOST_STEPS = 6 };

static bool only_moves(const Node *node) {
    static const char *const OPERATORS[] = {"Cast",  "Expand",  "Flatten",   "Identity", "Reshape",
                                            "Slice", "Squeeze", "Transpose", "Unsqueeze"};
    return !node->domain &&
           names_contain((Names){(const char **)OPERATORS, COUNT_OF(OPERATORS)}, node->op);
}

static const Tensor *table_named(const Graph *graph, const char *name) {
    FOR_EACH (node, graph->nodes) {
        if (!string_equal(node_output(node, 0), name))
            continue;
        const Attribute *value = attributes_find(node->attributes, "value");
        if (node_is(node, "Constant") && value && value->kind == ATTRIBUTE_TENSOR)
            return value->tensor;
        return node_is(node, "DequantizeLinear") || node_is(node, "Cast") ||
                       node_is(node, "Identity")
                   ? graph_initializer(graph, node_input(node, 0))
                   : NULL;
    }
    return graph_initializer(graph, name);
}

// The rows of the smallest constant table that the value indexes, or INT64_MAX if there is none.
static int64_t table_rows(const Graph *main, const Graph *graph, const char *name, int steps) {
    int64_t rows = INT64_MAX;
    FOR_EACH (node, graph->nodes) {
        int64_t found = INT64_MAX, axis = node_int(node, "axis");
        if (node_is(node, "Gather") && string_equal(node_input(node, 1), name)) {
            const Tensor *table = table_named(graph, node_input(node, 0));
            table = table ? table : table_named(main, node_input(node, 0));
            if (table && axis >= 0 && axis < table->shape.rank)
                found = table->shape.dims[axis];
        } else if (steps && only_moves(node) && string_equal(node_input(node, 0), name)) {
            found = table_rows(main, graph, node_output(node, 0), steps - 1);
        }
        rows = LESSER(rows, found);
        FOR_EACH (attribute, node->attributes) {
            found = attribute->kind == ATTRIBUTE_GRAPH && !attribute->reference
                        ? table_rows(main, attribute->graph, name, steps)
                        : INT64_MAX;
            rows = LESSER(rows, found);
        }
    }
    return rows;
}

// The length of the first sequence whose length is open: of a cache, or else of anything else.
static int64_t sequence_length(Extents extents, bool past) {
    FOR_EACH (extent, extents)
        if (extent->axis && name_mentions(extent->name, "past") == past)
            return extent->value;
    return !past;
}

typedef enum { USE_UNKNOWN, USE_INDEX, USE_MASK, USE_POSITION, USE_LENGTH, USE_SETTING } Use;

static Use use_of(const InputOrder *order, const char *name, const Tensor *tensor, int64_t rows) {
    bool whole = type_is_integer(tensor->type);
    if (name_mentions(name, "mask") &&
        (whole || tensor->type == TYPE_BOOL || tensor->shape.rank == 2))
        return USE_MASK;
    if (whole && name_mentions(name, "position"))
        return USE_POSITION;
    if (whole && rows < INT64_MAX)
        return USE_INDEX;
    if (whole && tensor->shape.rank <= 1 && name_mentions(name, "len"))
        return USE_LENGTH;
    // The few numbers beside a real model's data are scales, speeds and switches.
    return !whole && tensor->count <= 4 && case_is_large(order->model, order->given) ? USE_SETTING
                                                                                     : USE_UNKNOWN;
}

static void fill(const InputOrder *order, Extents extents, const char *name, Tensor *tensor,
                 Choices *choices) {
    const Graph *graph = &order->model->graph;
    int64_t rows =
        type_is_integer(tensor->type) ? table_rows(graph, graph, name, MOST_STEPS) : INT64_MAX;
    Use use = tensor->type == TYPE_STRING ? USE_UNKNOWN : use_of(order, name, tensor, rows);
    if (use == USE_UNKNOWN &&
        (tensor->type == TYPE_STRING || type_facts(tensor->type)->bits <= 8)) {
        draw_values(choices, (Daring){0}, (Domain){0}, tensor);
        return;
    }
    int64_t length = tensor->shape.rank ? tensor->shape.dims[tensor->shape.rank - 1] : 1;
    uint64_t indices = (uint64_t)LESSER(GREATER(rows, 1), type_facts(tensor->type)->largest);
    for (size_t i = 0; i < tensor->count; i++) {
        int64_t place = (int64_t)(i % (size_t)length);
        Number value = 0;
        // A mask hides the end of each row, as padding does, and never all of it.
        if (use == USE_MASK)
            value = place < length - (length + 4) / 8 * (int64_t)(1 + i / (size_t)length % 2);
        else if (use == USE_POSITION)
            value = LESSER(sequence_length(extents, true) + place, rows - 1);
        else if (use == USE_INDEX)
            value = choose_below(choices, indices);
        else if (use == USE_LENGTH)
            value = sequence_length(extents, false);
        else if (use == USE_SETTING)
            value = choose_real(choices, 0.6, 1);
        else if (type_is_float(tensor->type))
            value = choose_real(choices, order->variation == 1 ? 0.1 : -2, 2);
        // Zero is an index into anything, and one is a safe divisor.
        else if (!order->tame)
            value = order->variation ? choose_below(choices, 2) : 1;
        tensor_set(tensor, i, round_to_type(tensor->type, value));
    }
}

bool generate_inputs(Arena *arena, const InputOrder *order, Feeds *feeds, Error *error) {
    const Graph *graph = &order->model->graph;
    ValueInfos required = graph_required_inputs(arena, graph);
    Extents extents =
        extents_choose(arena, order->model, order->given, order->shapes, order->variation);
    Choices choices = choices_from_seed(order->variation, 0);
    *feeds = order->given;
    LIST_DETACH(arena, *feeds);
    FOR_EACH (input, required) {
        if (feeds_find(order->given, input->name))
            continue;
        NamedValue feed = {input->name, {input->type->kind}};
        Value *value = &feed.value;
        const ValueType *type = input->type;
        for (; type->item; type = type->item, value = value->items.items)
            LIST_PUSH(arena, value->items, (Value){type->item->kind});
        Shape shape = extents_shape(arena, extents, order->shapes, input);
        Tensor *tensor = type->kind == VALUE_TENSOR && type_set_has(REAL_TYPES, type->element)
                             ? tensor_create(arena, type->element, &shape)
                             : NULL;
        if (!tensor)
            return FAIL(error, "cannot make a value of %s for input '%s'; give one with --input",
                        describe_type(arena, input->type), input->name);
        fill(order, extents, input->name, tensor, &choices);
        value->tensor = tensor;
        LIST_PUSH(arena, *feeds, feed);
    }
    return feeds_check(arena, graph, *feeds, error);
}
