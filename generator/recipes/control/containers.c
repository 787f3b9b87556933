// Operators on sequences and optionals.
#include "generator/recipes/control/bodies.h"

// The official inference mistakes an input that is named as empty for one that is present. The
// oracle excuses that form, which keeps it out of all but open cases.
static bool may_omit_input(const Step *step) { return !step->builder->features.open; }

static void draw_sequence_empty(Step *step) {
    ElementType type = step_output_type(step, 0);
    if (type != TYPE_FLOAT32 || choose_percent(step->choices, 50))
        step_int(step, "dtype", type);
}

// Mostly a tensor that could be stacked with the model.
static void draw_item(Step *step, size_t index, const Allowed *model) {
    bool alike = model->kind == VALUE_TENSOR && choose_percent(step->choices, 75);
    step_operand(step, index,
                 (Need){alike ? &model->shape : NULL, .types = type_set_of(model->type)});
}

static void draw_sequence_construct(Step *step) {
    const Allowed *first = step_operand(step, 0, (Need){0});
    size_t count = (size_t)choose_between(step->choices, 1, 4);
    for (size_t i = 1; i < count; i++)
        draw_item(step, i, first);
}

static void draw_position(Step *step, size_t index, const Allowed *sequence, bool may_be_end) {
    int64_t count = (int64_t)sequence->items.count;
    EXPECT(step, count || may_be_end);
    step_scalar(step, index, (Number)choose_between(step->choices, -count, count - !may_be_end));
}

static void draw_sequence_length(Step *step) { step_sequence(step, 0); }

static void draw_sequence_at(Step *step) { draw_position(step, 1, step_sequence(step, 0), false); }

static void draw_sequence_erase(Step *step) {
    const Allowed *sequence = step_sequence(step, 0);
    if (choose_percent(step->choices, 70))
        draw_position(step, 1, sequence, false);
}

static void draw_sequence_insert(Step *step) {
    const Allowed *sequence = step_sequence(step, 0);
    draw_item(step, 1, sequence->items.count ? sequence->items.items[0] : sequence);
    if (choose_percent(step->choices, 70))
        draw_position(step, 2, sequence, true);
}

static bool has_items_alike(const Allowed *sequence) {
    FOR_EACH (item, sequence->items)
        if (!shape_equal(&(*item)->shape, &sequence->items.items[0]->shape))
            return false;
    return true;
}

static void draw_sequence_map(Step *step) {
    const Allowed *sequence = step_sequence(step, 0), *extra = NULL;
    if (choose_percent(step->choices, 25)) {
        step_use(step, 1, step->operands[0]);
        extra = sequence;
    } else {
        extra = step_optional(step, 1, 50, (Need){0});
    }
    const Shape *shape = sequence->items.count ? &sequence->items.items[0]->shape : &SHAPE(1);
    Body body = body_begin(step->builder);
    if (extra)
        body_input_like(&body, sequence->type, shape);
    Slot *last = extra && extra != sequence ? body_input(&body, extra)
                                            : body_input_like(&body, sequence->type, shape);
    body_walk(&body, 2);
    body_output(&body, body_update(&body, last));
    if (choose_percent(step->choices, 30))
        body_output(&body, body_any_tensor(&body));
    step->output_count = body.output_count;
    body_end(&body, step, "body", sequence->items.count && has_items_alike(sequence));
}

static void draw_split_to_sequence(Step *step) {
    enum { MOST_PARTS = 4 };
    const Shape *shape = &step_operand(step, 0, (Need){RANKS(1, 5)})->shape;
    int axis = step_axis(step, "axis", step_any_axis(step, shape->rank), shape->rank);
    int64_t left = shape->dims[axis], lengths[MOST_PARTS];
    bool given = left > 8 || choose_percent(step->choices, 65);
    step_flag(step, "keepdims", given ? 85 : may_omit_input(step) ? 50 : 100);
    if (!given)
        return;
    if (choose_percent(step->choices, 50)) {
        step_scalar(step, 1, (Number)choose_between(step->choices, 1 + left / 8, left + 1));
        return;
    }
    size_t count = 0;
    int64_t least = !step->builder->features.open;
    for (; left && count < MOST_PARTS; left -= lengths[count++])
        lengths[count] =
            count == MOST_PARTS - 1 ? left : choose_between(step->choices, least, left);
    step_ints(step, "split", (Integers){lengths, count});
}

static void draw_concat_from_sequence(Step *step) {
    const Allowed *sequence = step_sequence(step, 0);
    EXPECT(step, sequence->items.count);
    const Shape *first = &sequence->items.items[0]->shape;
    int rank = first->rank + step_flag(step, "new_axis", has_items_alike(sequence) ? 50 : 0);
    int axis = step_any_axis(step, rank);
    FOR_EACH (item, sequence->items)
        for (int k = 0; k < LESSER(first->rank, (*item)->shape.rank); k++)
            axis = (*item)->shape.dims[k] == first->dims[k] ? axis : k;
    step_axis(step, "axis", axis, rank);
}

static void draw_optional(Step *step) {
    if (may_omit_input(step) && choose_percent(step->choices, 25)) {
        ElementType type =
            builder_type(step->builder, step->node.schema->constraints->tensors & REAL_TYPES);
        step_attribute(step, (Attribute){"type", ATTRIBUTE_TYPE_PROTO,
                                         .type = type_of_tensor(step->arena, type, NULL)});
    } else if (choose_percent(step->choices, 25)) {
        step_sequence(step, 0);
    } else {
        step_operand(step, 0, (Need){0});
    }
}

// From version 18 the operand need not be an optional.
static void draw_optional_reader(Step *step) {
    if (step->version >= 18 && choose_percent(step->choices, 30)) {
        if (choose_percent(step->choices, 30))
            step_sequence(step, 0);
        else
            step_optional(step, 0, step->node.schema->least_inputs ? 100 : 70, (Need){0});
        return;
    }
    Need need = {.kind = VALUE_OPTIONAL, .types = REAL_TYPES};
    if (!builder_find(step->builder, &need))
        builder_draw(step->builder, "Optional", NULL);
    step_operand(step, 0, need);
}

const Recipe CONTAINERS_RECIPES[] = {
    {"SequenceEmpty", draw_sequence_empty, .percent = 10},
    {"SequenceConstruct", draw_sequence_construct, .percent = 20},
    {"SequenceLength", draw_sequence_length, .percent = 20},
    {"SequenceAt", draw_sequence_at, .percent = 50},
    {"SequenceInsert", draw_sequence_insert, .percent = 40},
    {"SequenceErase", draw_sequence_erase, .percent = 30},
    {"SequenceMap", draw_sequence_map, .percent = 40},
    {"SplitToSequence", draw_split_to_sequence, .percent = 60},
    {"ConcatFromSequence", draw_concat_from_sequence, .percent = 60},
    {"Optional", draw_optional, .percent = 10},
    {"OptionalHasElement", draw_optional_reader, .percent = 20},
    {"OptionalGetElement", draw_optional_reader, .percent = 20},
    {0},
};
