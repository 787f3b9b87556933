// Recipes for the operators that make a tensor from attributes, sizes or a rule.
#include "generator/recipes/tensor/places.h"
#include "oracle/rounding.h"

// Constants with a tensor as their value are leaves of the graph. This draws the other forms.
static void draw_constant(Step *step) {
    EXPECT(step, step_has(step, "value_int"));
    ElementType type = builder_type(step->builder, TYPES(FLOAT32) | TYPES(INT64) | TYPES(STRING));
    bool list = choose_percent(step->choices, 60);
    Shape shape = list ? SHAPE(builder_dim(step->builder)) : SCALAR;
    const Tensor *drawn = builder_drawn_tensor(step->builder, type, &shape, (Domain){0});
    Attribute value;
    if (type == TYPE_FLOAT32)
        value = list ? (Attribute){"value_floats", ATTRIBUTE_FLOATS,
                                   .reals = {drawn->data, drawn->count}}
                     : (Attribute){"value_float", ATTRIBUTE_FLOAT, .real = *(float *)drawn->data};
    else if (type == TYPE_INT64)
        value = list ? (Attribute){"value_ints", ATTRIBUTE_INTS,
                                   .integers = {drawn->data, drawn->count}}
                     : (Attribute){"value_int", ATTRIBUTE_INT, .integer = *(int64_t *)drawn->data};
    else
        value = list ? (Attribute){"value_strings", ATTRIBUTE_STRINGS,
                                   .texts = {drawn->data, drawn->count}}
                     : (Attribute){"value_string", ATTRIBUTE_STRING, .text = *tensor_texts(drawn)};
    step_attribute(step, value);
}

static void draw_constant_of_shape(Step *step) {
    Shape shape = builder_shape(step->builder, 0, 5);
    step_ints(step, "input", (Integers){shape.dims, (size_t)shape.rank});
    ElementType type = step_output_type(step, 0);
    if (type == TYPE_FLOAT32 && choose_percent(step->choices, 25))
        return;
    const Tensor *value = builder_drawn_tensor(step->builder, type, &SHAPE(1), (Domain){0});
    step_attribute(step, (Attribute){"value", ATTRIBUTE_TENSOR, .tensor = value});
}

static void draw_size(Step *step) { step_operand(step, 0, (Need){0}); }

static void draw_shape(Step *step) {
    int rank = step_operand(step, 0, (Need){0})->shape.rank;
    static const char *const BOUNDS[] = {"start", "end"};
    for (size_t i = 0; i < COUNT_OF(BOUNDS); i++) {
        if (choose_percent(step->choices, 55))
            continue;
        step_int(step, BOUNDS[i],
                 choose_percent(step->choices, 10)
                     ? CHOOSE(step->choices, int64_t, INT32_MIN, INT32_MAX, INT64_MIN, INT64_MAX)
                     : choose_between(step->choices, -rank - 1, rank + 1));
    }
}

static void draw_range(Step *step) {
    Choices *choices = step->choices;
    ElementType type = step_type(step, 0);
    bool whole = !type_is_float(type) || choose_percent(choices, 30);
    Number delta = whole ? CHOOSE(choices, Number, 1, 1, 2, 3, 7)
                         : CHOOSE(choices, Number, 0.5, 0.25, 0.1, 0.3, 1.5, 1e-3);
    Number start = choose_between(choices, -8, 8) * (whole ? 1 : 0.25L);
    if (step->builder->features.daring.extremes && choose_percent(choices, 50)) {
        // Large values show a count or a sum that is kept in too narrow a type.
        const TypeFacts *facts = type_facts(type);
        int bits = type_is_float(type) ? facts->precision - 4 : facts->bits - 2;
        start += ldexpl(1, (int)choose_between(choices, bits / 2, bits));
    }
    Number span = delta * (choose_percent(choices, 50) ? step_length(step, 12)
                                                       : choose_real(choices, -1, 40));
    Number sign = choose_percent(choices, 35) ? -1 : 1;
    const Number inputs[] = {start, start + span, delta};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        const Allowed *input = step_scalar(step, i, sign * inputs[i]);
        EXPECT(step, input && !input->shape.rank);
    }
    step_int(step, "stash_type", TYPE_FLOAT32);
}

static void draw_eye_like(Step *step) {
    const Allowed *x = step_operand(step, 0, (Need){RANKS(2, 2)});
    if (choose_percent(step->choices, 70))
        step_int(step, "k", step_diagonal(step, &x->shape));
    if (choose_percent(step->choices, 50))
        step_int(step, "dtype", step_output_type(step, 0));
}

static void draw_one_hot(Step *step) {
    int64_t depth = builder_dim(step->builder);
    // Runtimes have kernels for few of the combinations of three types.
    bool usual = choose_percent(step->choices, 60);
    Need need = {RANKS(1, 4), .types = usual ? TYPES(INT64) : 0,
                 .domain = BETWEEN(step->version >= 11 ? -depth - 2 : 0, depth + 1)};
    int rank = step_operand(step, 0, need)->shape.rank + 1;
    Tensor *classes = builder_tensor(step->builder, usual ? TYPE_INT64 : step_type(step, 1),
                                     choose_percent(step->choices, 70) ? &SCALAR : &SHAPE(1));
    tensor_set(classes, 0,
               round_to_type(classes->type, depth + choose_real(step->choices, 0, 0.9)));
    step_given(step, 1, classes);
    step_operand(step, 2, (Need){&SHAPE(2), .weight = true});
    step_axis(step, "axis", step_any_axis(step, rank), rank);
}

const Recipe CREATION_RECIPES[] = {
    {"Constant", draw_constant, .percent = 20},
    {"ConstantOfShape", draw_constant_of_shape, .percent = 50},
    {"Shape", draw_shape, .percent = 70},
    {"Size", draw_size, .percent = 30},
    {"Range", draw_range, .percent = 70},
    {"EyeLike", draw_eye_like, .percent = 50},
    {"OneHot", draw_one_hot},
    {0},
};
