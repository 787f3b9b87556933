// Passes for the operators whose input is packed, so that cutting it alone leaves them invalid.
#include "minimizer/reducer.h"
#include "model/node_attributes.h"
#include "oracle/operators/conversion/gguf.h"
#include "oracle/operators/conversion/packing.h"

static const Tensor **leaf_named(Draft *draft, const char *name) {
    Leaves leaves = draft_leaves(draft);
    FOR_EACH (leaf, leaves)
        if (string_equal(leaf->name, name))
            return leaf->tensor;
    return NULL;
}

// Each of these changes the node and its input, or is false if there is no such choice.
static bool keep_one_block(Draft *draft, Node *node, size_t block) {
    const Tensor **bytes = leaf_named(draft, node_input(node, 0));
    const BlockFormat *format = block_format_named(node_string(node, "format"));
    size_t blocks =
        bytes && format && (*bytes)->type == TYPE_UINT8 ? (*bytes)->count / format->bytes : 0;
    size_t rank = node_ints(node, "shape").count;
    if (!rank || block >= blocks || (*bytes)->shape.rank != 1 || (blocks == 1 && rank == 1))
        return false;
    *bytes = tensor_cropped(draft->arena, *bytes, 0, (int64_t)(block * format->bytes),
                            (int64_t)format->bytes);
    int64_t *dims = NEW(draft->arena, int64_t);
    *dims = (int64_t)format->elements;
    node_set_attribute(draft->arena, node,
                       (Attribute){"shape", ATTRIBUTE_INTS, .integers = {dims, 1}});
    return true;
}

static bool keep_first_codes(Draft *draft, Node *node, size_t choice) {
    const Tensor **words = leaf_named(draft, node_input(node, 0));
    const Tensor **count = leaf_named(draft, node_input(node, 1));
    Packing packing;
    if (!words || !count || (*count)->type != TYPE_INT64 || (*count)->count != 1 ||
        !packing_of(node, (*words)->type, &packing))
        return false;
    int64_t codes = (int64_t)tensor_get(*count, 0), length = 0;
    int64_t axis = node_int(node, "axis"), rank = (*words)->shape.rank;
    axis += axis < 0 ? rank : 0;
    // Half of the codes go, or a quarter, and so on.
    int64_t fewer = codes - (codes >> (choice + 1));
    if (fewer >= codes || axis < 0 || axis >= rank || !packing_length(&packing, fewer, &length) ||
        length > (*words)->shape.dims[axis])
        return false;
    *words = tensor_cropped(draft->arena, *words, (int)axis, 0, length);
    Tensor *lowered = tensor_clone(draft->arena, *count);
    tensor_set(lowered, 0, fewer);
    *count = lowered;
    return true;
}

// True if the node got smaller.
static bool shrink_node(Reducer *reducer, size_t index) {
    enum { MOST_CHOICES = 32 };
    const Node *best = &reducer->best.model.graph.nodes.items[index];
    bool blocks = node_is(best, "DequantizePacked");
    bool has_choice = best->schema && (blocks || node_is(best, "Unpack"));
    for (size_t choice = 0; has_choice && choice < MOST_CHOICES && !reducer->stopped; choice++) {
        Draft draft = reducer_draft(reducer);
        Node *node = &draft.model.graph.nodes.items[index];
        has_choice = (blocks ? keep_one_block : keep_first_codes)(&draft, node, choice);
        if (reducer_try(reducer, &draft))
            return true;
    }
    return false;
}

void shrink_packed_inputs(Reducer *reducer) {
    for (size_t i = 0; i < reducer->best.model.graph.nodes.count;)
        i += !shrink_node(reducer, i);
}
