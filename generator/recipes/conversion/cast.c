// Cast, CastLike and BitCast, between any two types and on the values where conversions go wrong.
#include "generator/step.h"
#include "oracle/rounding.h"

static TypeSet output_types(const Step *step) {
    const Schema *schema = step->node.schema;
    return schema->constraints[schema_output(schema, 0)->constraint].tensors & REAL_TYPES;
}

// Unlike builder_type, this does not favour the case's own types.
static ElementType any_type(Step *step, TypeSet types) {
    uint32_t weights[TYPE_COUNT];
    for (ElementType type = TYPE_UNDEFINED; type < TYPE_COUNT; type++)
        weights[type] = !type_set_has(types & step->builder->aim->types, type) ? 0
                        : type_facts(type)->bits >= 16 || type == TYPE_BOOL    ? 2
                                                                               : 1;
    size_t chosen = choose_weighted(step->choices, weights, TYPE_COUNT);
    EXPECT(step, chosen < TYPE_COUNT);
    return (ElementType)chosen;
}

static ElementType target_type(Step *step, TypeSet types) {
    ElementType *bound = &step->types[schema_output(step->node.schema, 0)->constraint];
    if (!*bound)
        *bound = choose_percent(step->choices, 60) ? any_type(step, types)
                                                   : builder_type(step->builder, types);
    return *bound;
}

// The floats that have a defined result in the target.
static Domain defined_domain(ElementType target) {
    const TypeFacts *facts = type_facts(target);
    if (target == TYPE_FLOAT8E8M0)
        return POSITIVE;
    return type_is_integer(target) ? BETWEEN((double)facts->lowest, (double)facts->largest)
                                   : (Domain){0};
}

// A limit of the target, a value that it holds or a tie between two of them.
static Number edge_value(Choices *choices, ElementType target) {
    const TypeFacts *facts = type_facts(target);
    Number value = CHOOSE(choices, Number, facts->lowest, facts->largest, 0, 1, -1);
    if (!type_is_float(target))
        return value + CHOOSE(choices, Number, 0, 0, 0.5, -0.5, 1, -1);
    if (choose_percent(choices, 60)) {
        Number exponent = choose_real(choices, facts->least_exponent - facts->precision,
                                      (double)log2l(facts->largest));
        value = round_to_type(target, (value < 0 ? -1 : 1) * exp2l(exponent));
    }
    return value + spacing_at(target, value) * CHOOSE(choices, Number, 0, 0.5, -0.5, 0.25, 0.75, 1);
}

static void draw_edges(Choices *choices, ElementType target, Tensor *tensor) {
    const TypeFacts *facts = type_facts(tensor->type), *goal = type_facts(target);
    bool restricted =
        target == TYPE_FLOAT8E8M0 || (type_is_float(tensor->type) && type_is_integer(target));
    for (size_t i = 0; i < tensor->count; i++) {
        Number value = fminl(fmaxl(edge_value(choices, target), facts->lowest), facts->largest);
        value = round_to_type(tensor->type, value);
        bool undefined = restricted && (value < goal->lowest || value > goal->largest);
        tensor_set(tensor, i, undefined ? 1 : value);
    }
}

static const char *draw_literal(Arena *arena, Choices *choices, ElementType target) {
    if (!type_is_float(target)) {
        const TypeFacts *facts = type_facts(target);
        Number small = (Number)choose_between(choices, -99, 99);
        Number value = CHOOSE(choices, Number, facts->lowest, facts->largest, small, small);
        return arena_format(arena, "%.0Lf", fminl(fmaxl(value, facts->lowest), facts->largest));
    }
    if (choose_percent(choices, 25))
        return CHOOSE(choices, const char *, "INF", "+inf", "-Inf", "NaN", "nan", "-0", "1E8", ".5",
                      "+2.", "007");
    int digits = (int)choose_between(choices, 0, 17);
    double value = choose_real(choices, -100, 100);
    return arena_format(arena, choose_percent(choices, 50) ? "%.*f" : "%.*e", digits, value);
}

// A new operand of any type, whose values are made for the target.
static void use_fresh_source(Step *step, ElementType target) {
    Builder *builder = step->builder;
    TypeSet types = output_types(step) & ~(target == TYPE_STRING ? TYPES(STRING) : 0);
    ElementType type = any_type(step, types);
    Shape shape = builder_shape(builder, 0, 4);
    Tensor *tensor = builder_drawn_tensor(builder, type, &shape, (Domain){0});
    Choices bulk = choices_branch(step->choices);
    for (size_t i = 0; type == TYPE_STRING && i < tensor->count; i++)
        tensor_texts(tensor)[i] = bytes_of_string(draw_literal(step->arena, &bulk, target));
    if (type != TYPE_STRING && target != TYPE_STRING && choose_percent(step->choices, 60))
        draw_edges(&bulk, target, tensor);
    Slot *slot = builder_leaf(builder, tensor, choose_percent(step->choices, 15));
    slot->steers = type == TYPE_STRING;
    step_use(step, 0, slot);
}

static void draw_source(Step *step, ElementType target) {
    bool is_free = !step->supplied_count && !step->operands[0];
    if (is_free && choose_percent(step->choices, step->builder->operator_count ? 15 : 60))
        use_fresh_source(step, target);
    bool careful = choose_percent(step->choices, 60);
    step_operand(step, 0, (Need){.domain = careful ? defined_domain(target) : (Domain){0}});
}

// Both attributes are also set, now and then, where they must have no effect.
static void draw_rounding(Step *step, ElementType target) {
    bool float8 = type_is_float(target) && type_facts(target)->bits == 8;
    step_flag(step, "saturate", float8 ? 55 : 99);
    if (target == TYPE_FLOAT8E8M0 || choose_percent(step->choices, 2))
        step_string(step, "round_mode",
                    CHOOSE(step->choices, const char *, "up", "down", "nearest"));
}

static void draw_cast(Step *step) {
    int64_t code = step_int(step, "to", target_type(step, output_types(step)));
    EXPECT(step, type_is_valid(code) && type_set_has(output_types(step), (ElementType)code));
    draw_source(step, (ElementType)code);
    draw_rounding(step, (ElementType)code);
}

static void draw_cast_like(Step *step) {
    ElementType target = target_type(step, output_types(step));
    draw_source(step, target);
    draw_rounding(step, step_operand(step, 1, (Need){0})->type);
}

static void draw_bit_cast(Step *step) {
    int bits = type_facts(step_operand(step, 0, (Need){0})->type)->bits;
    TypeSet same_width = 0;
    for (ElementType type = TYPE_UNDEFINED; type < TYPE_COUNT; type++)
        same_width |= type_facts(type)->bits == bits ? type_set_of(type) : 0;
    step_int(step, "to", target_type(step, same_width & output_types(step)));
}

const Recipe CAST_RECIPES[] = {
    {"Cast", draw_cast, .percent = 400},
    {"CastLike", draw_cast_like},
    {"BitCast", draw_bit_cast, .percent = 60},
    {0},
};
