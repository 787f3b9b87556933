#include "generator/extents.h"

#include "model/node_attributes.h"
#include "support/checked.h"
#include "support/text.h"

#include <string.h>

// A real model gets one set of inputs, which should fill a vector register.
enum { LARGE_MODEL_EXTENT = 16 };

bool name_mentions(const char *name, const char *word) { return strcasestr(name, word); }

static const ValueType *tensor_type(const ValueType *type) {
    return type->item ? tensor_type(type->item) : type;
}

static const Shape *chosen_shape(ShapeChoices shapes, const char *name) {
    const Shape *last = NULL;
    FOR_EACH (choice, shapes)
        last = string_equal(choice->name, name) ? &choice->shape : last;
    return last;
}

static const char *extent_name(Arena *arena, const ValueInfo *input, int axis) {
    const char *const *symbols = tensor_type(input->type)->symbols;
    return symbols && symbols[axis] ? symbols[axis]
                                    : arena_format(arena, "%s[%d]", input->name, axis);
}

static Extent *extent_named(Extents extents, const char *name) {
    return name_map_get(&extents.by_name, name);
}

static bool sum_of_terms(Arena *arena, Extents extents, const char *symbol, int64_t *sum) {
    Names terms = names_split(arena, symbol, "+");
    *sum = 0;
    FOR_EACH (term, terms) {
        const Extent *extent = extent_named(extents, *term);
        uint64_t number = 0;
        Error ignored;
        if (!extent && !parse_count(*term, 0, INT32_MAX, &number, &ignored))
            return false;
        *sum += extent ? extent->value : (int64_t)number;
    }
    return terms.count > 1;
}

static bool total_length(Extents extents, const Extent *total, int64_t *sum) {
    const Extent *past = NULL, *fresh = NULL;
    if (!name_mentions(total->name, "total"))
        return false;
    FOR_EACH (extent, extents) {
        if (name_mentions(extent->name, "total") || strchr(extent->name, '+'))
            continue;
        if (name_mentions(extent->name, "past"))
            past = past ? past : extent;
        else if (name_mentions(extent->name, "seq"))
            fresh = fresh ? fresh : extent;
    }
    *sum = (past ? past->value : 0) + (fresh ? fresh->value : 1);
    return past || fresh;
}

static void add_extents(Arena *arena, Extents *extents, const ValueInfo *input, const Shape *known,
                        int64_t first, int64_t other) {
    const Shape *declared = &tensor_type(input->type)->shape;
    for (int axis = 0; axis < declared->rank; axis++) {
        if (declared->dims[axis] != UNKNOWN_DIM)
            continue;
        const char *name = extent_name(arena, input, axis);
        if (!extent_named(*extents, name)) {
            name_map_set(&extents->by_name, name, &extents->items[extents->count]);
            extents->items[extents->count++] = (Extent){.name = name,
                                                        .input = input->name,
                                                        .axis = axis,
                                                        .value = axis ? other : first,
                                                        .free = true};
        }
        Extent *extent = extent_named(*extents, name);
        if (known && axis < known->rank && extent->free) {
            extent->value = known->dims[axis];
            extent->free = false;
        }
    }
}

// A trained decoder is ill-conditioned on a cache of random numbers. If it also rounds its
// activations to 8 bits, its outputs are then mostly noise.
static bool needs_true_cache(const Model *model, Feeds given) {
    FOR_EACH (node, model->graph.nodes)
        if (string_equal(node->op, "MatMulNBits") && node_int(node, "accuracy_level") == 4)
            return case_is_large(model, given);
    return false;
}

Extents extents_choose(Arena *arena, const Model *model, Feeds given, ShapeChoices shapes,
                       uint64_t variation) {
    ValueInfos required = graph_required_inputs(arena, &model->graph);
    int64_t other = case_is_large(model, given) ? LARGE_MODEL_EXTENT : 3 + (int64_t)(variation % 3);
    size_t most = 0;
    FOR_EACH (input, required)
        most += (size_t)tensor_type(input->type)->shape.rank;
    Extents extents = {NEW_ARRAY(arena, Extent, most), .by_name.arena = arena};
    NameMap fed = feeds_index(arena, given), inputs = value_infos_index(arena, required);
    FOR_EACH (input, required) {
        const Value *value = name_map_get(&fed, input->name);
        add_extents(arena, &extents, input,
                    value && value->tensor ? &value->tensor->shape
                                           : chosen_shape(shapes, input->name),
                    1 + (int64_t)(variation % 2), other);
    }
    bool starts_empty = needs_true_cache(model, given);
    FOR_EACH (extent, extents) {
        if (starts_empty && extent->free && name_mentions(extent->name, "past_seq"))
            extent->value = 0;
        const Shape *chosen =
            name_map_get(&inputs, extent->name) ? NULL : chosen_shape(shapes, extent->name);
        extent->value = chosen ? chosen->dims[0] : extent->value;
        extent->free &= !chosen;
    }
    FOR_EACH (extent, extents) {
        int64_t sum = 0;
        if (extent->free && (sum_of_terms(arena, extents, extent->name, &sum) ||
                             total_length(extents, extent, &sum)))
            extent->value = sum;
    }
    return extents;
}

Shape extents_shape(Arena *arena, Extents extents, ShapeChoices shapes, const ValueInfo *input) {
    const ValueType *type = tensor_type(input->type);
    const Shape *chosen = chosen_shape(shapes, input->name);
    if (chosen || !type->has_shape)
        return chosen ? *chosen : SHAPE(2);
    Shape shape = type->shape;
    for (int axis = 0; axis < shape.rank; axis++)
        if (shape.dims[axis] == UNKNOWN_DIM)
            shape.dims[axis] = extent_named(extents, extent_name(arena, input, axis))->value;
    return shape;
}
