#include "generator/recipes/conversion/parameters.h"

#include "oracle/rounding.h"

ElementType step_quantized_type(Step *step, size_t index) {
    const Schema *schema = step->node.schema;
    int constraint = schema_input(schema, index)->constraint;
    TypeSet types = schema->constraints[constraint].tensors;
    if (step->types[constraint])
        return step->types[constraint];
    Builder *builder = step->builder;
    bool follows = choose_percent(step->choices, 75);
    for (size_t i = builder->slots.count; follows && i-- > 0;) {
        ElementType type = builder->slots.items[i]->value->type;
        if (type != TYPE_INT32 && type_set_has(types, type))
            return step->types[constraint] = type;
    }
    TypeSet bytes = (TYPES(INT8) | TYPES(UINT8)) & builder->aim->types;
    bool usual = bytes && choose_percent(step->choices, 60);
    return step->types[constraint] = builder_type(builder, usual ? bytes : types);
}

Number tensor_reach(const Allowed *tensor) {
    Number reach = 0;
    for (size_t i = 0; i < tensor->count; i++) {
        Number size = fabsl(allowed_get(tensor, i).nominal);
        reach = isfinite(size) ? GREATER(reach, size) : reach;
    }
    return reach > 0 ? reach : 1;
}

const Allowed *step_scale(Step *step, size_t index, const Shape *shape, Number typical) {
    Choices *choices = step->choices;
    Tensor *tensor = builder_tensor(step->builder, step_type(step, index), shape);
    const Arithmetic *math = &step->builder->aim->profile->arithmetic[tensor->type];
    // Powers of two make ties exact, and a scale far off makes values saturate or vanish.
    bool powers_of_two = choose_percent(choices, 25);
    bool signs = math->lowest < 0 && choose_percent(choices, 3);
    typical = CHOOSE(choices, Number, typical, typical, typical, typical, typical, typical / 16,
                     typical * 8, 1);
    Choices bulk = choices_branch(choices);
    for (size_t i = 0; i < tensor->count; i++) {
        Number exponent = log2l(typical) + choose_real(&bulk, -1, 1);
        Number scale = exp2l(powers_of_two ? rintl(exponent) : exponent);
        scale = fminl(fmaxl(scale, math->integer ? 1 : math->least_normal), math->largest);
        bool negative = signs && choose_percent(&bulk, 60);
        tensor_set(tensor, i, round_to_type(tensor->type, negative ? -scale : scale));
    }
    const Allowed *scale = step_given(step, index, tensor);
    EXPECT(step, scale);
    return scale;
}

static Number draw_zero_point(Choices *choices, ElementType type) {
    const TypeFacts *facts = type_facts(type);
    if (type_is_float(type))
        return round_to_type(type, (Number)choose_between(choices, -2, 2));
    Number anywhere =
        (Number)choose_between(choices, (int64_t)facts->lowest, (int64_t)facts->largest);
    Number middle = (facts->lowest + facts->largest + 1) / 2;
    return CHOOSE(choices, Number, anywhere, anywhere, anywhere, middle, middle, middle + 1,
                  facts->lowest, facts->largest);
}

const Allowed *step_zero_point(Step *step, size_t index, const Shape *shape, int percent) {
    if (index >= step->supplied_count && !choose_percent(step->choices, percent))
        return NULL;
    Tensor *tensor = builder_tensor(step->builder, step_quantized_type(step, index), shape);
    bool symmetric = tensor->type == TYPE_INT32 ||
                     choose_percent(step->choices, type_is_float(tensor->type) ? 92 : 25);
    Choices bulk = choices_branch(step->choices);
    for (size_t i = 0; !symmetric && i < tensor->count; i++)
        tensor_set(tensor, i, draw_zero_point(&bulk, tensor->type));
    return step_given(step, index, tensor);
}
