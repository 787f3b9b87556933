#include "backends/demands.h"

#include "model/onnx_file.h"
#include "support/checked.h"
#include "support/text.h"

static void add_types(ValueInfos infos, Demands *demands) {
    FOR_EACH (info, infos)
        for (const ValueType *type = info->type; type; type = type->item)
            demands->types |= type_set_of(type->element);
}

static bool has_open_extent(const ValueType *type) {
    while (type && type->item)
        type = type->item;
    bool open = !type || !type->has_shape;
    for (int axis = 0; !open && axis < (int)type->shape.rank; axis++)
        open = type->shape.dims[axis] == UNKNOWN_DIM;
    return open;
}

static bool opens_extent(Use use) {
    // The operands whose values give the shape of the result, a bit for each.
    static const struct {
        const char *operators;
        uint64_t operands;
    } SHAPED[] = {
        {"ConstantOfShape Range", 0x7},
        {"AffineGrid CenterCropPad Expand OneHot Reshape Split Squeeze Tile TopK Unsqueeze", 0x2},
        {"Pad", 0xa},
        {"Resize Slice", 0x1e},
    };
    for (size_t i = 0; i < COUNT_OF(SHAPED); i++)
        if (use.computed & SHAPED[i].operands && word_is_among(use.node->op, SHAPED[i].operators))
            return true;
    return word_is_among(use.node->op, "Compress NonMaxSuppression NonZero Unique");
}

// An initializer that can be fed is none.
static NameMap constants_of(Arena *arena, const Graph *graph) {
    NameMap constants = {.arena = arena}, inputs = value_infos_index(arena, graph->inputs);
    FOR_EACH (initializer, graph->initializers)
        if (!name_map_get(&inputs, initializer->name))
            name_map_set(&constants, initializer->name, (void *)initializer);
    FOR_EACH (node, graph->nodes)
        if (node_is(node, "Constant"))
            name_map_set(&constants, node_output(node, 0), (void *)node);
    return constants;
}

static void add_use(Arena *arena, const NameMap *constants, const Node *node, Demands *demands) {
    Use use = {node};
    for (size_t i = 0; i < LESSER(node->inputs.count, 64); i++)
        if (*node_input(node, i) && !name_map_get(constants, node_input(node, i)))
            use.computed |= UINT64_C(1) << i;
    LIST_PUSH(arena, demands->uses, use);
    demands->open_extent |= opens_extent(use);
}

static void add_graph(Arena *arena, const Model *model, const Graph *graph, Demands *demands) {
    NameMap constants = constants_of(arena, graph);
    add_types(graph->inputs, demands);
    add_types(graph->outputs, demands);
    add_types(graph->annotations, demands);
    FOR_EACH (initializer, graph->initializers)
        demands->types |= type_set_of(initializer->tensor->type);
    FOR_EACH (node, graph->nodes) {
        if (!node_is(node, "Constant")) {
            names_add_once(arena,
                           model_function(model, node) ? &demands->calls : &demands->operators,
                           node->op);
            add_use(arena, &constants, node, demands);
        }
        FOR_EACH (attribute, node->attributes) {
            if (attribute->reference)
                continue;
            if (attribute->kind == ATTRIBUTE_GRAPH)
                add_graph(arena, model, attribute->graph, demands);
            else if (attribute->kind == ATTRIBUTE_TENSOR)
                demands->types |= type_set_of(attribute->tensor->type);
            else if (attribute_names_type(attribute) && (uint64_t)attribute->integer < TYPE_COUNT)
                demands->types |= type_set_of((ElementType)attribute->integer);
        }
    }
}

Demands demands_of(Arena *arena, const Request *request) {
    Model model;
    Error ignored;
    Demands demands = {0};
    if (!model_parse(arena, request->model, request->folder, &model, &ignored))
        return demands;
    add_graph(arena, &model, &model.graph, &demands);
    FOR_EACH (function, model.functions)
        add_graph(arena, &model, &function->body, &demands);
    FOR_EACH (input, model.graph.inputs)
        demands.open_extent |= has_open_extent(input->type);
    demands.types &= ~TYPES(UNDEFINED);
    demands.opset = opsets_default_version(model.opsets);
    return demands;
}
