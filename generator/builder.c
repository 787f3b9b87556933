#include "generator/builder.h"

#include "model/editing.h"

// What the oracle may spend on one node. Larger cases find no more bugs, and find them later.
enum { NODE_WORK = 60000, USUAL_ELEMENTS = 96, WIDE_ELEMENTS = 768, LEAST_TIGHT_PERCENT = 80 };
enum { BLURRED_END_PERCENT = 25 };

bool builder_attempt(Builder *builder, void (*build)(Builder *, const void *),
                     const void *context) {
    const size_t nodes = builder->nodes.count, slots = builder->slots.count;
    const size_t motifs = builder->motifs.count, operators = builder->operator_count;
    const int subgraph_depth = builder->subgraph_depth;
    const Rule *const excuse = builder->evaluation->excuse;
    const bool random = builder->evaluation->random;
    jmp_buf escape, *const outer = builder->escape;
    builder->escape = &escape;
    if (_setjmp(escape) == 0) {
        build(builder, context);
        builder->escape = outer;
        return true;
    }
    builder->escape = outer;
    builder->nodes.count = nodes;
    builder->slots.count = slots;
    builder->motifs.count = motifs;
    builder->operator_count = operators;
    builder->subgraph_depth = subgraph_depth;
    builder->evaluation->excuse = excuse;
    builder->evaluation->random = random;
    builder->evaluation->status = NODE_DONE;
    return false;
}

void builder_give_up(Builder *builder) { _longjmp(*builder->escape, 1); }

const Schema *builder_schema(const Builder *builder, const char *op) {
    const Schema *schema = schema_find(op, builder->opset);
    return schema && schema->domain ? schema_find(op, builder->other_opset) : schema;
}

ElementType builder_type(Builder *builder, TypeSet types) {
    // Shapes and indices need their own type, whatever the run is aimed at.
    if (types & ~(TYPES(INT64) | TYPES(INT32) | TYPES(BOOL)) || types & builder->aim->types)
        types &= builder->aim->types;
    uint32_t weights[TYPE_COUNT];
    for (ElementType type = TYPE_UNDEFINED; type < TYPE_COUNT; type++) {
        uint32_t weight = type == builder->features.float_type     ? 120
                          : type == builder->features.integer_type ? 30
                                                                   : 2;
        weights[type] = type_set_has(types, type) ? weight : 0;
    }
    size_t chosen = choose_weighted(builder->choices, weights, TYPE_COUNT);
    if (chosen == TYPE_COUNT)
        builder_give_up(builder);
    return (ElementType)chosen;
}

int64_t builder_dim(Builder *builder) {
    // Kernels change course at the widths of vectors and blocks.
    if (builder->features.wide_dims && choose_percent(builder->choices, 35))
        return CHOOSE(builder->choices, int64_t, 8, 9, 15, 16, 16, 17, 31, 32, 33, 63, 64, 65);
    return CHOOSE(builder->choices, int64_t, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 8);
}

static size_t most_elements(const Builder *builder) {
    return GREATER(builder->features.large, MAX_ELEMENTS);
}

// On both sides of the widths of blocks and packed panels, and of where work is split over threads.
static int64_t large_extent(Choices *choices) {
    return CHOOSE(choices, int64_t, 128, 256, 256, 320, 384, 512, 512, 768, 1024, 2048, 4096) +
           CHOOSE(choices, int64_t, -1, 0, 1, 1, 1, 3, 17);
}

void builder_enlarge(Builder *builder, Shape *shape, int first) {
    // It may also be left to a later operand, as the columns of a product are.
    if (!builder->owes_large || first >= shape->rank || choose_percent(builder->choices, 25))
        return;
    Choices *choices = builder->choices;
    int64_t *dim =
        &shape->dims[choose_percent(choices, 40) ? shape->rank - 1
                                                 : choose_between(choices, first, shape->rank - 1)];
    *dim = 1;
    int64_t extent = large_extent(choices), others = GREATER((int64_t)shape_count(shape), 1);
    if (builder->features.large == VAST_ELEMENTS) {
        extent = (1 << 16) / others + CHOOSE(choices, int64_t, 1, 1, 2, 17);
    } else {
        // Others leave room for operands and results that are some times as large.
        for (int axis = 0; axis < shape->rank; axis++)
            while (shape->dims[axis] > 1 &&
                   (int64_t)shape_count(shape) * extent > LONG_ELEMENTS / 2)
                shape->dims[axis] /= 2;
    }
    *dim = extent;
    builder->owes_large = false;
}

Shape builder_shape(Builder *builder, int least_rank, int most_rank) {
    Choices *choices = builder->choices;
    int rank = choose_percent(choices, 60) ? builder->features.rank
                                           : CHOOSE(choices, int, 0, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5);
    Shape shape = {
        rank >= least_rank && rank <= most_rank
            ? rank
            : (int)choose_between(choices, least_rank, LESSER(most_rank, least_rank + 2))};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = builder_dim(builder);
    while (shape_count(&shape) > (builder->features.wide_dims ? WIDE_ELEMENTS : USUAL_ELEMENTS)) {
        int64_t *dim = &shape.dims[choose_below(choices, (uint64_t)shape.rank)];
        // The first dimension shrinks too, so that this ends whatever the choices are.
        for (dim = *dim > 1 ? dim : shape.dims; *dim == 1;)
            dim++;
        *dim = (*dim + 1) / 2;
    }
    if (builder->features.empties && shape.rank && choose_percent(choices, 35))
        shape.dims[choose_below(choices, (uint64_t)shape.rank)] = 0;
    builder_enlarge(builder, &shape, 0);
    return shape;
}

Tensor *builder_tensor(Builder *builder, ElementType type, const Shape *shape) {
    size_t count = 0;
    Tensor *tensor = shape_checked_count(shape, &count) && count <= most_elements(builder)
                         ? tensor_create(builder->arena, type, shape)
                         : NULL;
    if (!tensor)
        builder_give_up(builder);
    return tensor;
}

Tensor *builder_drawn_tensor(Builder *builder, ElementType type, const Shape *shape,
                             Domain domain) {
    Tensor *tensor = builder_tensor(builder, type, shape);
    draw_values(builder->choices, builder->features.daring, domain, tensor);
    return tensor;
}

static const char *new_name(Builder *builder, char prefix) {
    char reversed[24];
    size_t length = 0;
    for (size_t number = builder->name_count++; number || !length; number /= 10)
        reversed[length++] = (char)('0' + number % 10);
    char *name = arena_allocate(builder->arena, length + 2, 1);
    name[0] = prefix;
    for (size_t i = 0; i < length; i++)
        name[length - i] = reversed[i];
    return name;
}

static Slot *add_slot(Builder *builder, const char *name, const Allowed *value, Form form) {
    static Slot *const NO_OPERANDS[MAX_OPERANDS];
    Slot *slot = NEW(builder->arena, Slot);
    *slot = (Slot){name, value, form, NO_OPERANDS};
    LIST_PUSH(builder->arena, builder->slots, slot);
    name_map_set(&builder->evaluation->scope.values, name, value);
    return slot;
}

static Form choose_constant_form(Builder *builder, ElementType type) {
    Form form = builder->features.constant_form;
    if (choose_percent(builder->choices, 6))
        form =
            CHOOSE(builder->choices, Form, FORM_CONSTANT_NODE, FORM_INITIALIZER, FORM_OVERRIDABLE);
    bool node_can_hold_it =
        type_set_has(schema_find("Constant", builder->opset)->constraints->tensors, type);
    return form == FORM_CONSTANT_NODE && !node_can_hold_it ? FORM_INITIALIZER : form;
}

Slot *builder_leaf(Builder *builder, Tensor *tensor, bool constant) {
    if (constant && choose_percent(builder->choices, 15))
        tensor->storage = STORED_TYPED;
    const Allowed *value =
        allowed_from_value(builder->arena, builder->aim->profile, &(Value){.tensor = tensor}, NULL);
    Slot *slot = add_slot(builder, new_name(builder, constant ? 'c' : 'x'), value,
                          constant ? choose_constant_form(builder, tensor->type) : FORM_INPUT);
    if (slot->form == FORM_CONSTANT_NODE) {
        Node node = {"Constant", .schema = schema_find("Constant", builder->opset)};
        LIST_PUSH(builder->arena, node.outputs, slot->name);
        LIST_PUSH(builder->arena, node.attributes,
                  (Attribute){"value", ATTRIBUTE_TENSOR, .tensor = tensor});
        LIST_PUSH(builder->arena, builder->nodes, node);
    }
    return slot;
}

Slot *builder_map_input(Builder *builder, const Value *map) {
    Slot *slot =
        add_slot(builder, new_name(builder, 'x'),
                 allowed_from_value(builder->arena, builder->aim->profile, map, NULL), FORM_INPUT);
    slot->hidden = slot->steers = true;
    return slot;
}

static bool is_worth_keeping(const Builder *builder, Slot *slot, bool random) {
    const Allowed *value = slot->value;
    Tightness tightness = allowed_tightness(value);
    // An output of unknown rank could not be declared.
    if (value->kind == VALUE_OTHER || value->doubt || tightness.elements > most_elements(builder) ||
        value->shape.rank > 7)
        return false;
    if (value->kind == VALUE_TENSOR && !value->count && !builder->features.empties)
        return false;
    // Padding is ordinary, and what lies beside it is judged.
    if (tightness.open < tightness.elements && allowed_open_rule(value) == &RULE_UNUSED_PART)
        tightness = (Tightness){tightness.elements - tightness.open, tightness.tight};
    if (random || (builder->features.open && tightness.open))
        return true;
    if (tightness.open)
        return false;
    if (builder->features.blurry ||
        100 * tightness.tight >= LEAST_TIGHT_PERCENT * tightness.elements)
        return true;
    // Long kernels, such as attention's, are seldom tight. Some are kept, but nothing builds on
    // them.
    slot->hidden = true;
    return !builder->subgraph_depth && choose_percent(builder->choices, BLURRED_END_PERCENT);
}

Slot *builder_add_node(Builder *builder, Node node, Slot *const *operands, size_t output_count,
                       uint32_t omitted) {
    Evaluation *evaluation = builder->evaluation;
    const Aim *aim = builder->aim;
    for (size_t i = 0; i < output_count; i++)
        LIST_PUSH(builder->arena, node.outputs, omitted >> i & 1 ? "" : new_name(builder, 'v'));
    bool was_random = evaluation->random;
    evaluation->random = false;
    evaluation->work_left = NODE_WORK + 4 * builder->features.large;
    if (!aim->weights[node.schema->op_index] ||
        evaluate_node(evaluation, &evaluation->scope, &node) != NODE_DONE ||
        evaluation->status != NODE_DONE || (evaluation->excuse && !builder->features.open))
        builder_give_up(builder);
    size_t first = builder->slots.count;
    Slot *const *kept_operands =
        arena_copy(builder->arena, operands, MAX_OPERANDS * sizeof *operands);
    Slot **results = NEW_ARRAY(builder->arena, Slot *, GREATER(output_count, MAX_OPERANDS));
    FOR_EACH (name, node.outputs) {
        if (!**name)
            continue;
        Slot *slot = add_slot(builder, *name, evaluation_value(evaluation, *name), FORM_COMPUTED);
        slot->operands = kept_operands;
        slot->results = results;
        results[name - node.outputs.items] = slot;
        slot->hidden =
            evaluation->random || slot->value->key_type; // no operator reads a list of maps
        if (!is_worth_keeping(builder, slot, evaluation->random))
            builder_give_up(builder);
    }
    if (first == builder->slots.count ||
        (aim->lacks_kernel &&
         aim->lacks_kernel(aim->context, &node, &evaluation->scope, builder->opset)) ||
        (aim->avoids &&
         aim->avoids(aim->avoids_context, builder->arena, &node, &evaluation->scope)))
        builder_give_up(builder);
    evaluation->random |= was_random;
    LIST_PUSH(builder->arena, builder->nodes, node);
    builder->operator_count++;
    return builder->slots.items[first];
}

Subgraph subgraph_begin(Builder *builder) {
    if (++builder->subgraph_depth > 2)
        builder_give_up(builder);
    return (Subgraph){builder->nodes.count, builder->slots.count};
}

Slot *subgraph_input(Builder *builder, Subgraph *subgraph, const Allowed *value) {
    Slot *slot = add_slot(builder, new_name(builder, 'p'), value, FORM_COMPUTED);
    LIST_PUSH(builder->arena, subgraph->inputs,
              (ValueInfo){slot->name, allowed_type(builder->arena, value)});
    return slot;
}

const Graph *subgraph_end(Builder *builder, const Subgraph *subgraph, Slot *const *outputs,
                          size_t count) {
    Arena *arena = builder->arena;
    Graph *graph = NEW(arena, Graph);
    *graph = (Graph){new_name(builder, 'g'), .inputs = subgraph->inputs};
    for (size_t i = subgraph->first_node; i < builder->nodes.count; i++)
        LIST_PUSH(arena, graph->nodes, builder->nodes.items[i]);
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(arena, graph->outputs,
                  (ValueInfo){outputs[i]->name, allowed_type(arena, outputs[i]->value)});
    graph_prune_nodes(arena, graph);
    builder->nodes.count = subgraph->first_node;
    // Inputs and initializers that the body asked for belong to the main graph.
    size_t kept = subgraph->first_slot;
    for (size_t i = kept; i < builder->slots.count; i++) {
        Slot *slot = builder->slots.items[i];
        if (slot->form != FORM_COMPUTED && slot->form != FORM_CONSTANT_NODE)
            builder->slots.items[kept++] = slot;
    }
    builder->slots.count = kept;
    builder->subgraph_depth--;
    return graph;
}
