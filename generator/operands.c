// Finds or makes the operands that recipes ask for.
#include "generator/step.h"

#include "oracle/rounding.h"

static bool broadcasts(const Shape *shape, const Shape *with, bool within) {
    for (int back = 1; back <= shape->rank; back++) {
        int64_t dim = shape->dims[shape->rank - back],
                other = back <= with->rank ? with->dims[with->rank - back] : 1;
        if ((within && back > with->rank) || (dim != other && dim != 1 && (within || other != 1)))
            return false;
    }
    return true;
}

// What a recipe may rely on, even when a motif supplies the operand.
static bool meets_essentials(const Allowed *value, const Need *need) {
    if (value->kind != need->kind || !type_set_has(need->types, value->type))
        return false;
    int rank = value->shape.rank;
    return value->kind != VALUE_TENSOR ||
           (rank >= need->least_rank && (!need->most_rank || rank <= need->most_rank) &&
            (value->count || !need->nonempty));
}

static bool meets(const Slot *slot, const Need *need) {
    const Allowed *value = slot->value;
    if (slot->hidden || !meets_essentials(value, need) ||
        (need->shape && !shape_equal(need->shape, &value->shape)) ||
        (need->broadcast_with && !broadcasts(&value->shape, need->broadcast_with, need->within)) ||
        (need->suits && !need->suits(slot)))
        return false;
    bool restricted = need->domain.nonzero || need->domain.least != 0 || need->domain.most != 0;
    for (size_t i = 0; restricted && value->type != TYPE_STRING && i < value->count; i++)
        if (!domain_admits(need->domain, allowed_get(value, i).nominal))
            return false;
    return true;
}

Slot *builder_find(Builder *builder, const Need *need) {
    enum { RECENT = 48 };
    size_t count = LESSER(builder->slots.count, RECENT);
    uint32_t weights[RECENT];
    for (size_t age = 0; age < count; age++) {
        const Slot *slot = builder->slots.items[builder->slots.count - 1 - age];
        // Chains are what optimizers rewrite, so the newest loose end is the likeliest.
        uint32_t weight = slot->form != FORM_COMPUTED ? 1 : slot->consumed ? 2 : age ? 12 : 40;
        weights[age] = !slot->steers && meets(slot, need) ? weight : 0;
    }
    size_t age = choose_weighted(builder->choices, weights, count);
    return age < count ? builder->slots.items[builder->slots.count - 1 - age] : NULL;
}

static Shape broadcast_partner(Builder *builder, const Shape *with, bool within) {
    Choices *choices = builder->choices;
    if (choose_percent(choices, 30))
        return *with;
    if (choose_percent(choices, 25))
        return SCALAR;
    Shape shape = {(int)choose_between(
        choices, 0, with->rank + (!within && choose_percent(choices, 30) ? 2 : 0))};
    int ones_percent = CHOOSE(choices, int, 0, 40, 40, 100);
    for (int back = 1; back <= shape.rank; back++) {
        int64_t dim = back <= with->rank ? with->dims[with->rank - back] : 1;
        if (dim == 1 && !within && choose_percent(choices, 30))
            dim = choose_between(choices, builder->features.empties ? 0 : 2, 3);
        else if (choose_percent(choices, ones_percent))
            dim = 1;
        shape.dims[shape.rank - back] = dim;
    }
    return shape;
}

Shape builder_needed_shape(Builder *builder, const Need *need) {
    if (need->shape)
        return *need->shape;
    if (need->broadcast_with)
        return broadcast_partner(builder, need->broadcast_with, need->within);
    Shape shape = builder_shape(builder, need->least_rank, need->most_rank ? need->most_rank : 5);
    for (int axis = 0; need->nonempty && axis < shape.rank; axis++)
        shape.dims[axis] = GREATER(shape.dims[axis], 1);
    return shape;
}

Slot *builder_make(Builder *builder, const Need *need, bool constant) {
    if (need->kind != VALUE_TENSOR)
        builder_give_up(builder);
    ElementType type = builder_type(builder, need->types);
    Shape shape = builder_needed_shape(builder, need);
    return builder_leaf(builder, builder_drawn_tensor(builder, type, &shape, need->domain),
                        constant);
}

static bool has_input(const Step *step, size_t index) {
    return index < step->node.schema->most_inputs && index < MAX_OPERANDS;
}

static TypeSet possible_types(const Step *step, const Parameter *parameter, ValueKind kind) {
    const TypeConstraint *constraint = &step->node.schema->constraints[parameter->constraint];
    TypeSet types = kind == VALUE_TENSOR ? constraint->tensors
                    : kind == VALUE_SEQUENCE
                        ? constraint->sequences
                        : constraint->optional_tensors | constraint->optional_sequences;
    ElementType bound =
        parameter->homogeneous ? step->types[parameter->constraint] : TYPE_UNDEFINED;
    return types & (bound ? type_set_of(bound) : REAL_TYPES);
}

void step_use(Step *step, size_t index, Slot *slot) {
    EXPECT(step, has_input(step, index));
    step->operands[index] = slot;
    step->settled |= 1U << index;
    if (slot)
        step->types[schema_input(step->node.schema, index)->constraint] = slot->value->type;
}

static ElementType settle_type(Step *step, const Parameter *parameter) {
    TypeSet types = possible_types(step, parameter, VALUE_TENSOR);
    types = types ? types : possible_types(step, parameter, VALUE_SEQUENCE);
    ElementType *bound = &step->types[parameter->constraint];
    return *bound = *bound ? *bound : builder_type(step->builder, types);
}

ElementType step_type(Step *step, size_t index) {
    return settle_type(step, schema_input(step->node.schema, index));
}

ElementType step_output_type(Step *step, size_t index) {
    return settle_type(step, schema_output(step->node.schema, index));
}

// Completes the need from the schema, and settles the operand if a motif supplies it.
static bool is_supplied(Step *step, size_t index, Need *need) {
    need->types = possible_types(step, schema_input(step->node.schema, index), need->kind) &
                  (need->types ? need->types : REAL_TYPES);
    Slot *slot = step->operands[index];
    if (!(step->settled >> index & 1) &&
        !(index < step->supplied_count &&
          step->supplier(step->supplier_context, index, need, &slot)))
        return false;
    EXPECT(step, !slot || (meets_essentials(slot->value, need) &&
                           (!need->shape || need->shape->rank <= slot->value->shape.rank)));
    step_use(step, index, slot);
    return true;
}

static const Allowed *value_at(const Step *step, size_t index) {
    return step->operands[index] ? step->operands[index]->value : NULL;
}

static void draw_operand(Step *step, size_t index, Need *need) {
    Builder *builder = step->builder;
    if (builder->features.open && choose_percent(step->choices, 30))
        need->domain = (Domain){0};
    bool first = !step->settled;
    bool reuses = need->kind != VALUE_TENSOR ||
                  (!need->fresh && choose_percent(step->choices, first          ? 95
                                                                 : need->weight ? 5
                                                                                : 35));
    Slot *slot = reuses ? builder_find(builder, need) : NULL;
    // A node that cannot join the graph mostly gives way to one that can.
    if (!slot && first && reuses && builder->operator_count && !step->supplier)
        EXPECT(step, choose_percent(step->choices, 30));
    int constant_percent = need->weight ? 88
                           : first      ? builder->features.constant_percent / 5
                                        : builder->features.constant_percent;
    step_use(step, index,
             slot ? slot
                  : builder_make(builder, need, choose_percent(step->choices, constant_percent)));
}

const Allowed *step_optional(Step *step, size_t index, int percent, Need need) {
    if (!has_input(step, index))
        return NULL;
    if (!is_supplied(step, index, &need) && choose_percent(step->choices, percent))
        draw_operand(step, index, &need);
    return value_at(step, index);
}

const Allowed *step_operand(Step *step, size_t index, Need need) {
    const Allowed *value = step_optional(step, index, 100, need);
    EXPECT(step, value);
    return value;
}

const Allowed *step_given(Step *step, size_t index, Tensor *tensor) {
    if (!has_input(step, index))
        return NULL;
    Need need = {.broadcast_with = &tensor->shape, .within = true};
    if (!is_supplied(step, index, &need)) {
        bool constant =
            !step->builder->features.steering_inputs || choose_percent(step->choices, 50);
        Slot *slot = builder_leaf(step->builder, tensor, constant);
        slot->steers = true;
        step_use(step, index, slot);
    }
    return value_at(step, index);
}

const Allowed *step_scalar(Step *step, size_t index, Number value) {
    if (!has_input(step, index))
        return NULL;
    Tensor *tensor = builder_tensor(step->builder, step_type(step, index), &SCALAR);
    EXPECT(step, tensor->type != TYPE_STRING);
    tensor_set(tensor, 0, round_to_type(tensor->type, value));
    return step_given(step, index, tensor);
}
