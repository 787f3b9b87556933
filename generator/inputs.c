#include "generator/inputs.h"

#include "generator/attention_inputs.h"
#include "generator/table_inputs.h"
#include "generator/values.h"
#include "model/describe.h"
#include "model/node_attributes.h"
#include "oracle/rounding.h"

static bool only_moves(const Node *node) {
    static const char *const OPERATORS[] = {"Cast",  "Expand",  "Flatten",   "Identity",  "Reshape",
                                            "Slice", "Squeeze", "Transpose", "Unsqueeze", NULL};
    return node_is_one_of(node, OPERATORS);
}

static void note_tables(const Graph *graph, NameMap *tables) {
    FOR_EACH (initializer, graph->initializers)
        name_map_set(tables, initializer->name, initializer->tensor);
    FOR_EACH (node, graph->nodes) {
        const Attribute *value = attributes_find(node->attributes, "value");
        if (node_is(node, "Constant") && value && value->kind == ATTRIBUTE_TENSOR &&
            !value->reference)
            name_map_set(tables, node_output(node, 0), value->tensor);
        else if (node_is(node, "DequantizeLinear") || node_is(node, "Cast") ||
                 node_is(node, "Identity"))
            name_map_set(tables, node_output(node, 0), name_map_get(tables, node_input(node, 0)));
    }
}

// Maps each value that indexes constant tables to the rows of the smallest.
static void note_indices(const Graph *graph, NameMap *tables, NameMap *rows) {
    note_tables(graph, tables);
    for (size_t i = graph->nodes.count; i-- > 0;) {
        const Node *node = &graph->nodes.items[i];
        FOR_EACH (attribute, node->attributes)
            if (attribute->kind == ATTRIBUTE_GRAPH && !attribute->reference)
                note_indices(attribute->graph, tables, rows);
        bool quantized = string_equal(node->op, "GatherBlockQuantized");
        const Tensor *table =
            quantized || node_is(node, "Gather") ? name_map_get(tables, node_input(node, 0)) : NULL;
        int64_t axis = node_int(node, quantized ? "gather_axis" : "axis");
        const int64_t *found = table && axis >= 0 && axis < table->shape.rank
                                   ? &table->shape.dims[axis]
                               : only_moves(node) ? name_map_get(rows, node_output(node, 0))
                                                  : NULL;
        const char *index = node_input(node, table != NULL);
        const int64_t *known = name_map_get(rows, index);
        if (found && (!known || *found < *known))
            name_map_set(rows, index, found);
    }
}

typedef struct {
    const InputOrder *order;
    NameMap rows;
    bool large;
    int64_t past, length; // of the sequence
} Filler;

// The length of the first sequence whose length is open: of a cache, or else of anything else.
static int64_t sequence_length(Extents extents, bool past) {
    FOR_EACH (extent, extents)
        if (extent->axis && name_mentions(extent->name, "past") == past)
            return extent->value;
    return !past;
}

typedef enum { USE_UNKNOWN, USE_INDEX, USE_MASK, USE_POSITION, USE_LENGTH, USE_SETTING } Use;

static Use use_of(const Filler *filler, const char *name, const Tensor *tensor, int64_t rows) {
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
    return !whole && tensor->count <= 4 && filler->large ? USE_SETTING : USE_UNKNOWN;
}

static void fill(const Filler *filler, const char *name, Tensor *tensor, Choices *choices) {
    const InputOrder *order = filler->order;
    const int64_t *known = type_is_integer(tensor->type) ? name_map_get(&filler->rows, name) : NULL;
    int64_t rows = known ? *known : INT64_MAX;
    Use use = tensor->type == TYPE_STRING ? USE_UNKNOWN : use_of(filler, name, tensor, rows);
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
            value = LESSER(filler->past + place, rows - 1);
        else if (use == USE_INDEX)
            value = choose_below(choices, indices);
        else if (use == USE_LENGTH)
            value = filler->length;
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
    Filler filler = {.order = order,
                     .rows.arena = arena,
                     .large = case_is_large(order->model, order->given),
                     .past = sequence_length(extents, true),
                     .length = sequence_length(extents, false)};
    note_indices(graph, &(NameMap){.arena = arena}, &filler.rows);
    NameMap given = feeds_index(arena, order->given);
    Choices choices = choices_from_seed(order->variation, 0);
    *feeds = order->given;
    LIST_DETACH(arena, *feeds);
    FOR_EACH (input, required) {
        if (name_map_get(&given, input->name))
            continue;
        NamedValue feed = {input->name, {input->type->kind}};
        Value *value = &feed.value;
        const ValueType *type = input->type;
        if (type->kind == VALUE_MAP && draw_map_input(arena, graph, input, &choices, value)) {
            LIST_PUSH(arena, *feeds, feed);
            continue;
        }
        for (; type->item && type->kind != VALUE_MAP; type = type->item, value = value->items.items)
            LIST_PUSH(arena, value->items, (Value){type->item->kind});
        Shape shape = extents_shape(arena, extents, order->shapes, input);
        Tensor *tensor = type->kind == VALUE_TENSOR && type_set_has(REAL_TYPES, type->element)
                             ? tensor_create(arena, type->element, &shape)
                             : NULL;
        if (!tensor)
            return FAIL(error, "cannot make a value of %s for input '%s'; give one with --input",
                        describe_type(arena, input->type), input->name);
        fill(&filler, input->name, tensor, &choices);
        value->tensor = tensor;
        LIST_PUSH(arena, *feeds, feed);
    }
    fit_attention_inputs(arena, graph, *feeds, order->given.count, &choices);
    suit_inputs_to_tables(order->model, *feeds, order->given.count, &choices);
    return feeds_check(arena, graph, *feeds, error);
}
