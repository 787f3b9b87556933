#include "generator/recipes/ml/tables.h"

#include "model/attribute_lists.h"

#include <string.h>

const Allowed *step_features(Step *step, Need need, int missing_percent) {
    Builder *builder = step->builder;
    Choices *choices = step->choices;
    if (step->settled || step->supplied_count ||
        !choose_percent(choices, builder->operator_count ? 35 : 50))
        return step_operand(step, 0, need);
    ElementType type = step_type(step, 0);
    Shape shape = builder_needed_shape(builder, &need);
    // Runtimes divide their work in one way for a single sample, and in another for many.
    if (shape.rank == 2 && !need.shape && shape.dims[0] && shape.dims[1] <= 8 &&
        !builder->features.large)
        shape.dims[0] = CHOOSE(choices, int64_t, 1, shape.dims[0], shape.dims[0],
                               choose_between(choices, 33, 140));
    Tensor *x = builder_drawn_tensor(builder, type, &shape, need.domain);
    int64_t codes = CHOOSE(choices, int64_t, 0, 0, 3, 8, 70);
    bool has_missing = type_is_float(type) && choose_percent(choices, missing_percent);
    for (size_t i = 0; type != TYPE_STRING && i < x->count; i++) {
        if (codes)
            tensor_set(x, i, (Number)choose_below(choices, (uint64_t)codes));
        if (has_missing && choose_percent(choices, 30))
            tensor_set(x, i, NAN);
    }
    step_use(step, 0, builder_leaf(builder, x, false));
    return step->operands[0]->value;
}

const Allowed *step_samples(Step *step) {
    const Allowed *x = step_features(
        step, (Need){RANKS(step->supplied_count || choose_percent(step->choices, 15) ? 1 : 2, 2)},
        0);
    EXPECT(step, feature_count(x));
    return x;
}

static Number held(ElementType type, Number value) {
    const TypeFacts *facts = type_facts(type);
    return round_to_type(
        type, type_is_float(type) ? value : LESSER(GREATER(value, facts->lowest), facts->largest));
}

Number draw_near_feature(Step *step, const Allowed *x, int64_t feature, ElementType type) {
    Choices *choices = step->choices;
    size_t width = (size_t)feature_count(x);
    Cell cell =
        x->count ? allowed_get(x, choose_below(choices, x->count / width) * width + (size_t)feature)
                 : cell_nan();
    Number value = cell.nominal;
    if (!isfinite(value) || choose_percent(choices, 15))
        return held(type, isinf(value) && choose_percent(choices, 50)
                              ? value
                              : choose_spaced(choices, -3, 3, 0.5));
    // A step right at a value that is itself rounded would only blur the result.
    if (!cell_is_exact(cell) || choose_percent(choices, 30))
        return held(type, value + choose_real(choices, -1, 1));
    if (type_is_float(type) && value != 0 && choose_percent(choices, 20))
        value += CHOOSE(choices, int, -1, 1) * spacing_at(type, value);
    return held(type, value);
}

Tensor *step_list(Step *step, ElementType type, int64_t count) {
    return builder_tensor(step->builder, type, &SHAPE(count));
}

Tensor *step_drawn_list(Step *step, ElementType type, int64_t count, Domain domain) {
    Tensor *list = step_list(step, type, count);
    Daring daring = {.extremes = step->builder->features.daring.extremes &&
                                 choose_percent(step->choices, 30)};
    draw_values(step->choices, daring, domain, list);
    return list;
}

static void draw_key(Step *step, const Allowed *x, Tensor *keys, size_t place) {
    Choices *choices = step->choices;
    bool occurs = x && x->count && choose_percent(choices, 70);
    Cell cell = occurs ? allowed_get(x, choose_below(choices, x->count)) : cell_exact(0);
    if (keys->type == TYPE_STRING && (occurs || choose_percent(choices, 30)))
        tensor_texts(keys)[place] =
            occurs ? *cell.text : bytes_of_string(arena_format(step->arena, "k%zu", place));
    else if (occurs && (type_is_float(keys->type) || isfinite(cell.nominal)))
        tensor_set(keys, place, held(keys->type, cell.nominal));
    else if (keys->type != TYPE_STRING && choose_percent(choices, 50))
        tensor_set(keys, place, (Number)choose_between(choices, -2, 3 * (int64_t)keys->count));
}

Tensor *step_keys(Step *step, const Allowed *x, ElementType type, int64_t count, bool may_repeat) {
    Tensor *keys = builder_drawn_tensor(step->builder, type, &SHAPE(count), (Domain){0});
    size_t kept = 0, size = type_size(type);
    for (size_t i = 0; i < keys->count; i++) {
        draw_key(step, x, keys, i);
        bool repeats = false;
        for (size_t k = 0; !may_repeat && k < kept; k++)
            repeats |= type == TYPE_STRING
                           ? bytes_equal(tensor_texts(keys)[k], tensor_texts(keys)[i])
                           : tensor_get_bits(keys, k) == tensor_get_bits(keys, i);
        if (!repeats)
            memmove((char *)keys->data + kept++ * size, (char *)keys->data + i * size, size);
    }
    keys->count = kept;
    keys->shape = SHAPE((int64_t)kept);
    return keys;
}

void step_set_list(Step *step, const char *name, const Tensor *list) {
    const AttributeSchema *declared = schema_attribute(step->node.schema, name);
    EXPECT(step, declared && list->count);
    Attribute attribute = {declared->attribute.name, declared->attribute.kind};
    attribute_set_elements(&attribute, list);
    step_attribute(step, attribute);
}

void step_set_scalar(Step *step, const char *name, const Tensor *list) {
    Attribute attribute = {name, schema_attribute(step->node.schema, name)->attribute.kind};
    if (attribute.kind == ATTRIBUTE_STRING)
        attribute.text = *tensor_texts(list);
    else if (attribute.kind == ATTRIBUTE_INT)
        attribute.integer = (int64_t)tensor_get(list, 0);
    else
        attribute.real = (float)tensor_get(list, 0);
    node_set_attribute(step->arena, &step->node, attribute);
}

void step_class_labels(Step *step, const char *integer_name, int64_t count) {
    Choices *choices = step->choices;
    Tensor *labels = step_list(step, choose_percent(choices, 30) ? TYPE_STRING : TYPE_INT64, count);
    bool plain = choose_percent(choices, 55);
    int64_t first = plain ? 0 : CHOOSE(choices, int64_t, -1, 0, 1, 5, 1LL << 40),
            spacing = plain ? 1 : choose_between(choices, 1, 4);
    for (int64_t i = 0; i < count; i++) {
        if (labels->type == TYPE_STRING)
            tensor_texts(labels)[i] = bytes_of_string(arena_format(step->arena, "c%d", (int)i));
        else
            tensor_set(labels, (size_t)i, first + i * spacing);
    }
    if (!plain && choose_percent(choices, 40))
        choose_shuffle(choices, labels->data, labels->count, type_size(labels->type));
    step_set_list(step, labels->type == TYPE_STRING ? "classlabels_strings" : integer_name, labels);
}

bool step_post_transform(Step *step) {
    static const char *const NAMES[] = {"NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT"};
    enum { PROBIT = 4 };
    int chosen = CHOOSE(step->choices, int, 0, 0, 0, 0, 0, 1, 1, 2, 2, 3, PROBIT);
    if (schema_attribute(step->node.schema, "post_transform")->attribute.kind == ATTRIBUTE_INT)
        return step_int(step, "post_transform", chosen) == PROBIT;
    return string_equal(step_string(step, "post_transform", NAMES[chosen]), NAMES[PROBIT]);
}
