// The pass that narrows what passes between a control node and the bodies that must stay.
#include "minimizer/reducer.h"
#include "model/editing.h"
#include "model/node_attributes.h"
#include "model/schema.h"
#include "support/checked.h"

enum { NOWHERE = -1 };

// Positions in the node's lists and in those of its bodies.
typedef struct {
    ptrdiff_t operand, result, body_input, body_output;
} Slots;

// Scan 8 has sequence lengths first, which its body does not see.
static ptrdiff_t hidden_operands(const Node *node) {
    return node_is(node, "Scan") && node->schema->version < 9;
}

static ptrdiff_t state_count(const Node *node) {
    ptrdiff_t operands = (ptrdiff_t)node->inputs.count - hidden_operands(node);
    return node_is(node, "Loop")   ? operands - 2
           : node_is(node, "Scan") ? operands - node_int(node, "num_scan_inputs")
                                   : 0;
}

static void erase_from_list(Arena *arena, Node *node, const char *name, ptrdiff_t position) {
    for (size_t i = node->attributes.count; i-- > 0;) {
        Attribute *attribute = &node->attributes.items[i];
        if (!string_equal(attribute->name, name) || attribute->kind != ATTRIBUTE_INTS)
            continue;
        LIST(int64_t) kept = {0};
        for (size_t k = 0; k < attribute->integers.count; k++)
            if ((ptrdiff_t)k != position)
                LIST_PUSH(arena, kept, attribute->integers.items[k]);
        attribute->integers = (Integers){kept.items, kept.count};
        if (!kept.count)
            LIST_ERASE(node->attributes, i);
    }
}

static void repair_scan(Arena *arena, Node *node, Slots slots) {
    ptrdiff_t states = state_count(node);
    if (slots.result == NOWHERE) {
        erase_from_list(arena, node, "directions", slots.body_input - states);
        erase_from_list(arena, node, "scan_input_axes", slots.body_input - states);
        erase_from_list(arena, node, "scan_input_directions", slots.body_input - states);
        node_set_attribute(arena, node,
                           (Attribute){"num_scan_inputs", ATTRIBUTE_INT,
                                       .integer = node_int(node, "num_scan_inputs") - 1});
    } else if (slots.operand == NOWHERE) {
        erase_from_list(arena, node, "scan_output_axes", slots.result - states);
        erase_from_list(arena, node, "scan_output_directions", slots.result - states);
    }
}

#define ERASE_SLOT(list, position)                \
    do {                                          \
        if ((size_t)(position) < (list).count)    \
            LIST_ERASE(list, (size_t)(position)); \
    } while (0)

// What is still read is then undefined, and the candidate is refused as invalid.
static bool try_without(Reducer *reducer, size_t index, Slots slots) {
    Draft draft = reducer_draft(reducer);
    Node *node = &draft.model.graph.nodes.items[index];
    if (node_is(node, "Scan"))
        repair_scan(draft.arena, node, slots);
    ERASE_SLOT(node->inputs, slots.operand);
    ERASE_SLOT(node->outputs, slots.result);
    FOR_EACH (attribute, node->attributes) {
        if (attribute->kind != ATTRIBUTE_GRAPH)
            continue;
        Graph body = graph_copy(draft.arena, attribute->graph);
        ERASE_SLOT(body.inputs, slots.body_input);
        ERASE_SLOT(body.outputs, slots.body_output);
        graph_prune_nodes(draft.arena, &body);
        attribute->graph = CLONE(draft.arena, &body);
    }
    return reducer_try(reducer, &draft);
}

static bool drop_slot(Reducer *reducer, size_t index) {
    const Node *node = &reducer->best.model.graph.nodes.items[index];
    ptrdiff_t states = state_count(node), hidden = hidden_operands(node);
    bool is_loop = node_is(node, "Loop");
    ptrdiff_t first_state = is_loop ? 2 : 0;
    for (ptrdiff_t i = 0; node->outputs.count > 1 && i < (ptrdiff_t)node->outputs.count; i++) {
        bool is_state = i < states;
        Slots slots = {is_state ? first_state + hidden + i : NOWHERE, i,
                       is_state ? first_state + i : NOWHERE, i + is_loop};
        if (try_without(reducer, index, slots))
            return true;
    }
    ptrdiff_t inputs = is_loop ? 0 : (ptrdiff_t)node->inputs.count - hidden;
    for (ptrdiff_t i = states; inputs - states > 1 && i < inputs; i++)
        if (try_without(reducer, index, (Slots){hidden + i, NOWHERE, i, NOWHERE}))
            return true;
    return false;
}

static void forget_extents(Arena *arena, ValueInfos infos) {
    FOR_EACH (info, infos) {
        if (!info->type || info->type->kind != VALUE_TENSOR || !info->type->has_shape)
            continue;
        Shape shape = info->type->shape;
        for (int axis = 0; axis < shape.rank; axis++)
            shape.dims[axis] = UNKNOWN_DIM;
        info->type = type_of_tensor(arena, info->type->element, &shape);
    }
}

// The extents that a body declares would keep its operands from shrinking.
static void loosen_bodies(Reducer *reducer, size_t index) {
    Draft draft = reducer_draft(reducer);
    FOR_EACH (attribute, draft.model.graph.nodes.items[index].attributes) {
        if (attribute->kind != ATTRIBUTE_GRAPH)
            continue;
        Graph body = graph_copy(draft.arena, attribute->graph);
        forget_extents(draft.arena, body.inputs);
        forget_extents(draft.arena, body.outputs);
        body.annotations.count = 0;
        attribute->graph = CLONE(draft.arena, &body);
    }
    reducer_try(reducer, &draft);
}

static bool runs_body(const Reducer *reducer, size_t index) {
    Nodes nodes = reducer->best.model.graph.nodes;
    if (index >= nodes.count || !nodes.items[index].schema || reducer->stopped)
        return false;
    FOR_EACH (attribute, nodes.items[index].attributes)
        if (attribute->kind == ATTRIBUTE_GRAPH)
            return true;
    return false;
}

void narrow_interfaces(Reducer *reducer) {
    for (size_t i = 0; i < reducer->best.model.graph.nodes.count; i++) {
        while (runs_body(reducer, i) && drop_slot(reducer, i)) {
        }
        if (runs_body(reducer, i))
            loosen_bodies(reducer, i);
    }
}
