#include "generator/inputs.h"

#include "generator/values.h"
#include "model/describe.h"
#include "oracle/rounding.h"

static const Shape *chosen_shape(ShapeChoices shapes, const char *name) {
    FOR_EACH (choice, shapes)
        if (string_equal(choice->name, name))
            return &choice->shape;
    return NULL;
}

// `bound` maps symbols to their extents, and grows.
static void bind_symbols(const ValueType *type, const Shape *shape, NameMap *bound) {
    for (int axis = 0; type->symbols && axis < LESSER(type->shape.rank, shape->rank); axis++)
        if (type->symbols[axis] && !name_map_get(bound, type->symbols[axis]))
            name_map_set(bound, type->symbols[axis], &shape->dims[axis]);
}

static Shape concrete_shape(const ValueType *type, const NameMap *bound, uint64_t variation) {
    Shape shape = type->has_shape ? type->shape : SHAPE(2);
    for (int axis = 0; axis < shape.rank; axis++) {
        const int64_t *extent =
            type->symbols && type->symbols[axis] ? name_map_get(bound, type->symbols[axis]) : NULL;
        if (shape.dims[axis] == UNKNOWN_DIM)
            shape.dims[axis] = extent ? *extent
                               : axis ? 3 + (int64_t)(variation % 3)
                                      : 1 + (int64_t)(variation % 2);
    }
    return shape;
}

static void fill(Tensor *tensor, uint64_t variation, Choices *choices) {
    if (tensor->type == TYPE_STRING || type_facts(tensor->type)->bits <= 8) {
        draw_values(choices, (Daring){0}, (Domain){0}, tensor);
        return;
    }
    // Zero is an index into anything, and one is a mask that hides nothing and a safe divisor.
    for (size_t i = 0; i < tensor->count; i++) {
        Number value = type_is_float(tensor->type)
                           ? choose_real(choices, variation == 1 ? 0.1 : -2, 2)
                       : variation ? choose_below(choices, 2)
                                   : 1;
        tensor_set(tensor, i, round_to_type(tensor->type, value));
    }
}

static bool generate_value(Arena *arena, const ValueType *type, const Shape *given, NameMap *bound,
                           uint64_t variation, Choices *choices, Value *value) {
    *value = (Value){type->kind};
    if (type->item) {
        LIST_PUSH(arena, value->items, (Value){0});
        return generate_value(arena, type->item, given, bound, variation, choices,
                              value->items.items);
    }
    Shape shape = given ? *given : concrete_shape(type, bound, variation);
    Tensor *tensor = type->kind == VALUE_TENSOR && type_set_has(REAL_TYPES, type->element)
                         ? tensor_create(arena, type->element, &shape)
                         : NULL;
    if (!tensor)
        return false;
    bind_symbols(type, &tensor->shape, bound);
    fill(tensor, variation, choices);
    value->tensor = tensor;
    return true;
}

bool generate_inputs(Arena *arena, const Graph *graph, ShapeChoices shapes, uint64_t variation,
                     Feeds *feeds, Error *error) {
    ValueInfos required = graph_required_inputs(arena, graph);
    NameMap bound = {.arena = arena};
    FOR_EACH (choice, shapes)
        if (!value_infos_find(required, choice->name))
            name_map_set(&bound, choice->name, choice->shape.dims);
    FOR_EACH (input, required) {
        const Value *value = feeds_find(*feeds, input->name);
        const Shape *shape =
            value && value->tensor ? &value->tensor->shape : chosen_shape(shapes, input->name);
        if (shape)
            bind_symbols(input->type, shape, &bound);
    }
    Choices choices = choices_from_seed(variation, 0);
    LIST_DETACH(arena, *feeds);
    FOR_EACH (input, required) {
        NamedValue feed = {input->name};
        if (feeds_find(*feeds, input->name))
            continue;
        if (!generate_value(arena, input->type, chosen_shape(shapes, input->name), &bound,
                            variation, &choices, &feed.value))
            return FAIL(error, "cannot make a value of %s for input '%s'; give one with --input",
                        describe_type(arena, input->type), input->name);
        LIST_PUSH(arena, *feeds, feed);
    }
    return feeds_check(arena, graph, *feeds, error);
}
