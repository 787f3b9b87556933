// Passes that move to the plainest element types, and to small round numbers.
#include "minimizer/reducer.h"
#include "minimizer/table_lists.h"
#include "model/operator_kinds.h"
#include "model/schema.h"
#include "oracle/rounding.h"

static Number fitted(ElementType type, Number value) {
    const TypeFacts *facts = type_facts(type);
    return round_to_type(
        type, type_is_float(type) ? value : LESSER(GREATER(value, facts->lowest), facts->largest));
}

static const Tensor *converted(Arena *arena, const Tensor *old, ElementType from, ElementType to) {
    Tensor *tensor = old->type == from ? tensor_create(arena, to, &old->shape) : NULL;
    for (size_t i = 0; tensor && i < old->count; i++)
        tensor_set(tensor, i, from == TYPE_STRING ? i + 1 : fitted(to, tensor_get(old, i)));
    return tensor ? tensor : old;
}

static void convert_declarations(Arena *arena, ValueInfos infos, ElementType from, ElementType to) {
    FOR_EACH (info, infos) {
        if (!info->type || info->type->kind != VALUE_TENSOR || info->type->element != from)
            continue;
        ValueType *type = CLONE(arena, info->type);
        type->element = to;
        info->type = type;
    }
}

// A body declares its own types.
static void convert_attributes(Arena *arena, Nodes nodes, ElementType from, ElementType to) {
    FOR_EACH (node, nodes) {
        if (node_is_ml(node) && to == TYPE_FLOAT32)
            lists_to_float32(arena, node, from);
        FOR_EACH (attribute, node->attributes) {
            if (attribute_names_type(attribute) && attribute->integer == from)
                attribute->integer = to;
            if (attribute->kind != ATTRIBUTE_GRAPH || attribute->reference)
                continue;
            Graph body = graph_copy(arena, attribute->graph);
            // The count and the condition of a Loop have fixed types.
            size_t fixed_inputs = node_is(node, "Loop") ? LESSER(body.inputs.count, 2) : 0,
                   fixed_outputs = node_is(node, "Loop") ? LESSER(body.outputs.count, 1) : 0;
            convert_declarations(
                arena,
                (ValueInfos){body.inputs.items + fixed_inputs, body.inputs.count - fixed_inputs},
                from, to);
            convert_declarations(arena,
                                 (ValueInfos){body.outputs.items + fixed_outputs,
                                              body.outputs.count - fixed_outputs},
                                 from, to);
            body.annotations.count = 0;
            FOR_EACH (initializer, body.initializers)
                initializer->tensor = converted(arena, initializer->tensor, from, to);
            convert_attributes(arena, body.nodes, from, to);
            attribute->graph = CLONE(arena, &body);
        }
    }
}

// Lists of indices and shapes keep their type unless `lists_too`.
static bool try_type(Reducer *reducer, ElementType from, ElementType to, bool lists_too) {
    Draft draft = reducer_draft(reducer);
    Leaves leaves = draft_leaves(&draft);
    FOR_EACH (leaf, leaves) {
        const Tensor *old = *leaf->tensor;
        bool spared = !lists_too && leaf->constant &&
                      type_set_has(TYPES(INT64) | TYPES(INT32), old->type) && old->shape.rank <= 1;
        *leaf->tensor = spared ? old : converted(draft.arena, old, from, to);
    }
    convert_attributes(draft.arena, draft.model.graph.nodes, from, to);
    return reducer_try(reducer, &draft);
}

void plain_types(Reducer *reducer) {
    static const ElementType PLAINEST[] = {TYPE_FLOAT32, TYPE_INT32, TYPE_INT8};
    Names ops = graph_operators(reducer->arena, &reducer->best.model.graph);
    bool quantizes = names_contain(ops, "QuantizeLinear") || names_contain(ops, "DequantizeLinear");
    for (ElementType from = TYPE_UINT8; from < TYPE_COUNT && !reducer->stopped; from++) {
        bool settled = type_set_has(COMPLEX_TYPES, from);
        for (size_t i = 0; i < COUNT_OF(PLAINEST) && !settled; i++) {
            ElementType to = PLAINEST[i];
            // Quantized to int32 is no plainer than to int8.
            if (to == TYPE_INT32 && quantizes && type_facts(from)->bits <= 16)
                continue;
            settled = from == to || (i && type_is_float(from)) ||
                      try_type(reducer, from, to, false) || try_type(reducer, from, to, true);
        }
    }
}

// From the plainest on: 0, 1, -1, 2, -2, one digit, a whole number, then ever more digits.
enum { PLAINNESS_LEVELS = 8 };

static Number at_level(Number value, int level) {
    static const Number SMALL[] = {0, 1, -1, 2, -2};
    if (level < (int)COUNT_OF(SMALL))
        return SMALL[level];
    if (!isfinite(value) || value == 0)
        return value;
    Number scale = powl(10, level - (int)COUNT_OF(SMALL) - floorl(log10l(fabsl(value))));
    return scale < 1 ? rintl(value * scale) * rintl(1 / scale) : rintl(value * scale) / scale;
}

static int level_of(ElementType type, Number value) {
    int level = 0;
    while (level < PLAINNESS_LEVELS && fitted(type, at_level(value, level)) != value)
        level++;
    return level;
}

static const Tensor *leaf_tensor(Reducer *reducer, size_t leaf) {
    Draft draft = draft_of(reducer->arena, &reducer->best, 0);
    Leaves leaves = draft_leaves(&draft);
    return leaf < leaves.count && !reducer->stopped ? *leaves.items[leaf].tensor : NULL;
}

// A scale of zero is valid, but would make a reader doubt the case.
static bool is_scale(const Graph *graph, const char *name) {
    FOR_EACH (node, graph->nodes)
        for (size_t i = 0; i < node->inputs.count; i++)
            if (string_equal(node->inputs.items[i], name) && input_is_scale(node, i))
                return true;
    return false;
}

static bool try_level(Reducer *reducer, size_t leaf, size_t from, size_t to, int level) {
    Draft draft = reducer_draft(reducer);
    const Tensor **place = draft_leaves(&draft).items[leaf].tensor;
    Tensor *tensor = tensor_clone(draft.arena, *place);
    bool scale = is_scale(&draft.model.graph, draft_leaves(&draft).items[leaf].name);
    if (!level && scale)
        return false;
    bool changed = false;
    for (size_t i = from; i < to; i++) {
        Number value = tensor_get(tensor, i);
        if (level_of(tensor->type, value) > level || (scale && value == 0 && level == 1)) {
            tensor_set(tensor, i, fitted(tensor->type, at_level(value, level)));
            changed = true;
        }
    }
    *place = tensor;
    return reducer_try(reducer, &draft) || !changed;
}

// `budget` bounds the effort on a tensor that stayed large.
static void round_range(Reducer *reducer, size_t leaf, size_t from, size_t to, int *budget) {
    if (reducer->stopped || --*budget < 0)
        return;
    int level = 0;
    while (level < PLAINNESS_LEVELS && !try_level(reducer, leaf, from, to, level))
        level += level == 1 && to - from > 1 ? 4 : 1;
    if (level > 1 && to - from > 1) {
        round_range(reducer, leaf, from, (from + to) / 2, budget);
        round_range(reducer, leaf, (from + to) / 2, to, budget);
    }
}

void round_values(Reducer *reducer) {
    for (size_t leaf = 0; leaf_tensor(reducer, leaf); leaf++) {
        const Tensor *tensor = leaf_tensor(reducer, leaf);
        int budget = 32;
        if (tensor->type != TYPE_STRING && tensor->type != TYPE_FLOAT8E8M0 && tensor->count)
            round_range(reducer, leaf, 0, tensor->count, &budget);
    }
}
