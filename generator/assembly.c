#include "generator/assembly.h"

#include "generator/later_runs.h"
#include "generator/outlining.h"
#include "model/editing.h"

// Threads and packing matter most where there is much work.
enum { VARIED_PERCENT = 30, LARGE_VARIED_PERCENT = 60 };

static const ValueType *declared_type(Builder *builder, const Slot *slot) {
    static const char *const SYMBOLS[] = {"n0", "n1", "n2", "n3", "n4", "n5", "n6", "n7", "n8"};
    ValueType *type = allowed_type(builder->arena, slot->value);
    if (!builder->features.symbolic_dims || slot->steers || slot->form == FORM_OVERRIDABLE)
        return type;
    const char **symbols = NEW_ARRAY(builder->arena, const char *, MAX_RANK);
    type->symbols = symbols;
    for (int axis = 0; axis < type->shape.rank; axis++) {
        int64_t *dim = &type->shape.dims[axis];
        // An exporter leaves the batch and the tokens open, and never the channels.
        bool fixed = builder->features.exported ? axis > 1 || (axis == 1 && type->shape.rank > 3)
                                                : choose_percent(builder->choices, axis ? 60 : 20);
        if (slot->form == FORM_INPUT && fixed)
            continue;
        // Equal extents share a symbol, so a symbol never stands for two.
        if (slot->form == FORM_INPUT && *dim < (int64_t)COUNT_OF(SYMBOLS) &&
            (builder->features.exported || choose_percent(builder->choices, 80)))
            symbols[axis] = SYMBOLS[*dim];
        *dim = UNKNOWN_DIM;
    }
    return type;
}

static void assemble_graph(Builder *builder, Graph *graph) {
    Arena *arena = builder->arena;
    // `consumed` may have been set by a node that was backed out of, so the nodes decide.
    NameMap read = {.arena = arena};
    FOR_EACH (node, builder->nodes) {
        Names reads = node_reads(arena, node);
        FOR_EACH (name, reads)
            name_map_add(&read, *name);
    }
    *graph = (Graph){"generated", builder->nodes};
    FOR_EACH (each, builder->slots) {
        const Slot *slot = *each;
        if (slot->form == FORM_COMPUTED && (slot->exposed || !name_map_get(&read, slot->name)))
            LIST_PUSH(arena, graph->outputs, (ValueInfo){slot->name, declared_type(builder, slot)});
        if (slot->form == FORM_INPUT || slot->form == FORM_OVERRIDABLE)
            LIST_PUSH(arena, graph->inputs, (ValueInfo){slot->name, declared_type(builder, slot)});
        if (slot->form == FORM_INITIALIZER || slot->form == FORM_OVERRIDABLE)
            LIST_PUSH(arena, graph->initializers, (Initializer){slot->name, slot->value->concrete});
    }
    graph_prune(arena, graph);
}

// Shuffled, the elements stay within their domains. Overridable initializers are then fed too.
static Feeds gather_feeds(Builder *builder, const Graph *graph, bool shuffled) {
    Feeds feeds = {0};
    Choices bulk = choices_branch(builder->choices);
    size_t next = 0;
    FOR_EACH (each, builder->slots) {
        const Slot *slot = *each;
        if (next == graph->inputs.count || graph->inputs.items[next].name != slot->name)
            continue;
        next++;
        const Tensor *tensor = slot->value->concrete;
        if (shuffled && !slot->steers) {
            tensor = tensor_clone(builder->arena, tensor);
            choose_shuffle(&bulk, tensor->data, tensor->count, type_size(tensor->type));
        }
        if (shuffled || slot->form == FORM_INPUT)
            LIST_PUSH(builder->arena, feeds,
                      (NamedValue){slot->name, tensor
                                                   ? value_of_tensor(tensor)
                                                   : allowed_nominal(builder->arena, slot->value)});
    }
    return feeds;
}

// Other domains take types that are newer than the opset, and a file may not be older than those.
static int needed_ir_version(const Builder *builder) {
    int opset = builder->opset;
    FOR_EACH (slot, builder->slots)
        while (builder->other_opset && opset < NEWEST_OPSET &&
               (*slot)->value->kind == VALUE_TENSOR &&
               !type_set_has(schema_find("Identity", opset)->constraints->tensors,
                             (*slot)->value->type))
            opset++;
    // Before IR version 4, every initializer had to be an input.
    return GREATER(ir_version_for_opset(opset), 4);
}

void assemble(Builder *builder, Generated *generated) {
    Arena *arena = builder->arena;
    *generated = (Generated){0};
    Model *model = &generated->test_case.model;
    *model = (Model){needed_ir_version(builder), "harness"};
    LIST_PUSH(arena, model->opsets, (Opset){NULL, builder->opset});
    assemble_graph(builder, &model->graph);
    opsets_import(arena, &model->opsets, &model->graph);
    FOR_EACH (output, model->graph.outputs)
        LIST_PUSH(arena, builder->evaluation->outputs,
                  evaluation_value(builder->evaluation, output->name));
    LIST_PUSH(arena, generated->test_case.sets,
              (DataSet){gather_feeds(builder, &model->graph, false)});
    LIST_PUSH(arena, generated->evaluations, builder->evaluation);
    FOR_EACH (motif, builder->motifs)
        LIST_PUSH(arena, generated->motifs, *motif);
    bool reshaped = builder->features.symbolic_dims && !builder->features.large &&
                    add_run_with_other_extents(arena, builder->aim, builder->choices, generated);
    if (!reshaped && !builder->features.large && model->graph.inputs.count &&
        choose_percent(builder->choices, 20))
        add_run(arena, builder->aim, gather_feeds(builder, &model->graph, true), false, generated);
    generated->nodes = model->graph.nodes;
    if (model->ir_version >= 8 && choose_percent(builder->choices, 4))
        outline_function(arena, builder->choices, model);
    Names variations = builder->aim->variations;
    if (variations.count &&
        choose_percent(builder->choices,
                       builder->features.large ? LARGE_VARIED_PERCENT : VARIED_PERCENT))
        model->options = names_split(
            arena, variations.items[choose_below(builder->choices, variations.count)], ",");
}
