// A node from its beginning to its place in the graph, and its attributes.
#include "generator/step.h"

#include "oracle/domains/definition.h"
#include "oracle/rounding.h"

#include <pthread.h>
#include <string.h>

// The build lists the families; see generator/meson.build.
#define FAMILY(name) extern const Recipe name##_RECIPES[];
#include "generator/families.h"
#undef FAMILY
extern const Recipe RECIPE_BY_DATA;

static const Recipe *recipes[MAX_OPERATORS];

static void index_recipes(void) {
#define FAMILY(name) name##_RECIPES,
    static const Recipe *const FAMILIES[] = {
#include "generator/families.h"
    };
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++)
        for (const Recipe *row = FAMILIES[i]; row->op; row++)
            recipes[schema_find(row->op, NEWEST_OPSET)->op_index] = row;
}

const Recipe *recipe_for(const Schema *schema) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (definition_of(schema))
        return &RECIPE_BY_DATA;
    pthread_once(&once, index_recipes);
    return recipes[schema->op_index];
}

bool step_has(const Step *step, const char *name) {
    return schema_attribute(step->node.schema, name) ||
           schema_input_index(step->node.schema, name) >= 0;
}

bool step_is_fixed(const Step *step, const char *name) {
    return attributes_find(step->fixed, name);
}

static bool is_default(const AttributeSchema *declared, const Attribute *attribute) {
    const Attribute *fallback = &declared->attribute;
    if (!declared->has_default)
        return false;
    switch (attribute->kind) {
    case ATTRIBUTE_INT: return attribute->integer == fallback->integer;
    case ATTRIBUTE_FLOAT: return attribute->real == fallback->real;
    case ATTRIBUTE_STRING: return bytes_equal(attribute->text, fallback->text);
    default: return false;
    }
}

void step_attribute(Step *step, Attribute attribute) {
    const AttributeSchema *declared = schema_attribute(step->node.schema, attribute.name);
    const Attribute *fixed = attributes_find(step->fixed, attribute.name);
    attribute = fixed ? *fixed : attribute;
    if (!declared)
        return;
    EXPECT(step, attribute.kind == declared->attribute.kind);
    bool spelled = step->builder->features.spelled_defaults ||
                   attributes_find(step->node.attributes, attribute.name);
    if (spelled || !is_default(declared, &attribute))
        node_set_attribute(step->arena, &step->node, attribute);
}

int64_t step_int(Step *step, const char *name, int64_t value) {
    step_attribute(step, (Attribute){name, ATTRIBUTE_INT, .integer = value});
    return node_int(&step->node, name);
}

bool step_flag(Step *step, const char *name, int percent) {
    return step_int(step, name, choose_percent(step->choices, percent));
}

float step_float(Step *step, const char *name, float value) {
    step_attribute(step, (Attribute){name, ATTRIBUTE_FLOAT, .real = value});
    return node_float(&step->node, name);
}

const char *step_string(Step *step, const char *name, const char *value) {
    step_attribute(step, (Attribute){name, ATTRIBUTE_STRING, .text = bytes_of_string(value)});
    return node_string(&step->node, name);
}

static Integers set_integer_input(Step *step, size_t index, Integers integers) {
    Tensor *tensor =
        builder_tensor(step->builder, step_type(step, index), &SHAPE((int64_t)integers.count));
    const TypeFacts *facts = type_facts(tensor->type);
    EXPECT(step, tensor->type != TYPE_STRING);
    for (size_t i = 0; i < integers.count; i++)
        tensor_set(
            tensor, i,
            round_to_type(tensor->type, LESSER(GREATER((Number)integers.items[i], facts->lowest),
                                               facts->largest)));
    const Allowed *given = step_given(step, index, tensor);
    size_t count = given ? given->count : 0;
    int64_t *in_force = NEW_ARRAY(step->arena, int64_t, count);
    for (size_t i = 0; i < count; i++)
        in_force[i] = (int64_t)wrap_to_integer(TYPE_INT64, allowed_get(given, i).nominal);
    return (Integers){in_force, count};
}

Integers step_ints(Step *step, const char *name, Integers integers) {
    const Attribute *fixed = attributes_find(step->fixed, name);
    EXPECT(step, !fixed || fixed->kind == ATTRIBUTE_INTS);
    integers = fixed ? fixed->integers : integers;
    int index = schema_input_index(step->node.schema, name);
    if (index >= 0)
        return set_integer_input(step, (size_t)index, integers);
    integers.items = arena_copy(step->arena, integers.items, integers.count * sizeof(int64_t));
    // The official checker refuses an attribute that is an empty list.
    if (integers.count)
        step_attribute(step, (Attribute){name, ATTRIBUTE_INTS, .integers = integers});
    return integers;
}

int64_t step_spell_axis(Step *step, int axis, int rank) {
    return step->builder->opset >= 11 && axis < rank && choose_percent(step->choices, 40)
               ? axis - rank
               : axis;
}

int step_axis(Step *step, const char *name, int axis, int rank) {
    int64_t in_force = step_int(step, name, step_spell_axis(step, axis, rank));
    EXPECT(step, in_force >= -rank && in_force <= GREATER(axis, rank - 1));
    return (int)(in_force < 0 ? in_force + rank : in_force);
}

int step_any_axis(Step *step, int rank) {
    EXPECT(step, rank > 0);
    return choose_percent(step->choices, 25) ? rank - 1
                                             : (int)choose_below(step->choices, (uint64_t)rank);
}

Integers step_some_axes(Step *step, int rank, int count) {
    EXPECT(step, count >= 0 && count <= rank);
    int64_t *axes = NEW_ARRAY(step->arena, int64_t, (size_t)count);
    for (int axis = 0, taken = 0; taken < count; axis++)
        if ((int)choose_below(step->choices, (uint64_t)(rank - axis)) < count - taken)
            axes[taken++] = step_spell_axis(step, axis, rank);
    if (choose_percent(step->choices, 20))
        choose_shuffle(step->choices, axes, (size_t)count, sizeof *axes);
    return (Integers){axes, (size_t)count};
}

Step step_begin(Builder *builder, const char *op) {
    const Schema *schema = builder_schema(builder, op);
    if (!schema || schema->deprecated || !builder->aim->weights[schema->op_index])
        builder_give_up(builder);
    return (Step){builder,
                  builder->choices,
                  builder->arena,
                  recipe_for(schema),
                  schema->version,
                  {schema->op, schema->domain, .schema = schema},
                  .output_count = GREATER(schema->least_outputs, 1)};
}

void step_draw(Step *step) {
    EXPECT(step, step->recipe);
    step->recipe->draw(step);
}

// Gives the node what a motif fixed and the recipe never asked for.
static void settle_the_rest(Step *step) {
    for (size_t i = 0; i < step->supplied_count; i++)
        if (!(step->settled >> i & 1))
            step_optional(step, i,
                          schema_input(step->node.schema, i)->arity == ARITY_OPTIONAL ? 0 : 100,
                          (Need){0});
    FOR_EACH (attribute, step->fixed) {
        int index = schema_input_index(step->node.schema, attribute->name);
        if (index < 0)
            step_attribute(step, *attribute);
        else if (!step->operands[index] && attribute->kind == ATTRIBUTE_FLOAT)
            step_scalar(step, (size_t)index, attribute->real);
        else if (!step->operands[index])
            step_ints(step, attribute->name, (Integers){0});
    }
}

Slot *step_finish(Step *step) {
    settle_the_rest(step);
    const Schema *schema = step->node.schema;
    size_t count = MAX_OPERANDS;
    while (count && !step->operands[count - 1])
        count--;
    // An omitted input at the end may be left off, or named as empty.
    if (count < LESSER(schema->inputs.count, MAX_OPERANDS) &&
        schema->inputs.items[count].arity == ARITY_OPTIONAL && choose_percent(step->choices, 4))
        count++;
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(step->arena, step->node.inputs, step->operands[i] ? step->operands[i]->name : "");
    Slot *result = builder_add_node(step->builder, step->node, step->operands, step->output_count,
                                    step->omitted_outputs);
    for (size_t i = 0; i < count; i++)
        if (step->operands[i])
            step->operands[i]->consumed = true;
    return result;
}

Slot *builder_draw(Builder *builder, const char *op, Slot *first) {
    Step step = step_begin(builder, op);
    if (first)
        step_use(&step, 0, first);
    step_draw(&step);
    return step_finish(&step);
}

static void walk_once(Builder *builder, const void *result) {
    size_t index =
        choose_weighted(builder->choices, builder->weights, (size_t)schema_operator_count);
    if (index == (size_t)schema_operator_count)
        builder_give_up(builder);
    *(Slot **)result = builder_draw(builder, builder->aim->operators.items[index], NULL);
}

Slot *builder_walk(Builder *builder) {
    Slot *result = NULL;
    return builder_attempt(builder, walk_once, &result) ? result : NULL;
}
