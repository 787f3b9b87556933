// Scan. Version 8 takes sequence_lens first, and a batch axis in front of every operand.
#include "generator/recipes/control/bodies.h"

enum { MOST_OF_A_KIND = 2 }; // states, scan inputs or scan outputs

typedef struct {
    Step *step;
    bool batched;
    int64_t batch, length;
    size_t state_count, input_count;
    Shape entries[2 * MOST_OF_A_KIND]; // what the body sees of each operand
} Scan;

static Shape without_axis(Shape shape, int axis) {
    for (shape.rank--; axis < shape.rank; axis++)
        shape.dims[axis] = shape.dims[axis + 1];
    return shape;
}

static Shape with_axis(Shape shape, int axis, int64_t dim) {
    for (int k = shape.rank++; k > axis; k--)
        shape.dims[k] = shape.dims[k - 1];
    shape.dims[axis] = dim;
    return shape;
}

// The first scan input is the one that joins the graph, so it decides the length.
static void draw_scan_inputs(Scan *scan) {
    Step *step = scan->step;
    int64_t axes[MOST_OF_A_KIND];
    bool moves_axes = !scan->batched && choose_percent(step->choices, 60);
    for (size_t i = 0; i < scan->input_count; i++) {
        size_t place = scan->state_count + i;
        Shape shape;
        int axis = 0;
        if (i == 0) {
            Need need = {RANKS(1 + scan->batched, 4)};
            shape = step_operand(step, scan->batched + place, need)->shape;
            scan->batch = shape.dims[0];
            shape = scan->batched ? without_axis(shape, 0) : shape;
            axis = moves_axes ? step_any_axis(step, shape.rank) : 0;
            scan->length = shape.dims[axis];
        } else {
            const Shape *entry = &scan->entries[place - 1];
            axis = moves_axes ? step_any_axis(step, entry->rank + 1) : 0;
            shape = with_axis(*entry, axis, scan->length);
            Shape whole = scan->batched ? with_axis(shape, 0, scan->batch) : shape;
            step_operand(step, scan->batched + place, (Need){&whole});
        }
        scan->entries[place] = without_axis(shape, axis);
        axes[i] = step_spell_axis(step, axis, shape.rank);
    }
    if (moves_axes)
        step_ints(step, "scan_input_axes", (Integers){axes, scan->input_count});
}

static void draw_states(Scan *scan) {
    Step *step = scan->step;
    ElementType type = step->operands[scan->batched + scan->state_count]->value->type;
    for (size_t i = 0; i < scan->state_count; i++) {
        scan->entries[i] = choose_percent(step->choices, 70) ? scan->entries[scan->state_count]
                                                             : builder_shape(step->builder, 0, 2);
        Shape whole =
            scan->batched ? with_axis(scan->entries[i], 0, scan->batch) : scan->entries[i];
        TypeSet types = choose_percent(step->choices, 80) ? type_set_of(type) : 0;
        step_operand(step, scan->batched + i, (Need){&whole, .types = types});
    }
}

static void draw_directions(Step *step, const char *name, size_t count) {
    int64_t flags[MOST_OF_A_KIND];
    for (size_t i = 0; i < count; i++)
        flags[i] = choose_percent(step->choices, 60);
    if (choose_percent(step->choices, 50))
        step_ints(step, name, (Integers){flags, count});
}

static void draw_lengths(const Scan *scan) {
    Step *step = scan->step;
    Tensor *lengths = builder_tensor(step->builder, TYPE_INT64, &SHAPE(scan->batch));
    for (size_t i = 0; i < lengths->count; i++)
        tensor_set(lengths, i,
                   (Number)choose_between(step->choices, LESSER(scan->length, 1), scan->length));
    step_given(step, 0, lengths);
}

static void draw_body(const Scan *scan) {
    Step *step = scan->step;
    Body body = body_begin(step->builder);
    Slot *inputs[COUNT_OF(scan->entries)] = {0};
    for (size_t i = 0; i < scan->state_count + scan->input_count; i++)
        inputs[i] = body_input_like(&body, step->operands[scan->batched + i]->value->type,
                                    &scan->entries[i]);
    body_walk(&body, 3);
    for (size_t i = 0; i < scan->state_count; i++)
        body_output(&body, body_update(&body, inputs[i]));
    size_t count = (size_t)choose_between(step->choices, !scan->state_count, MOST_OF_A_KIND);
    int64_t axes[MOST_OF_A_KIND];
    for (size_t i = 0; i < count; i++) {
        Slot *output = body_any_tensor(&body);
        int rank = output->value->shape.rank + 1;
        axes[i] = step_spell_axis(step, step_any_axis(step, rank), rank);
        body_output(&body, output);
    }
    if (choose_percent(step->choices, 50))
        step_ints(step, "scan_output_axes", (Integers){axes, count});
    draw_directions(step, "scan_output_directions", count);
    step->output_count = body.output_count;
    body_end(&body, step, "body", true);
}

static void draw_scan(Step *step) {
    Scan scan = {step, step->version < 9};
    scan.state_count = (size_t)choose_between(step->choices, 0, MOST_OF_A_KIND);
    scan.input_count = (size_t)choose_between(step->choices, 1, MOST_OF_A_KIND);
    step_int(step, "num_scan_inputs", (int64_t)scan.input_count);
    draw_scan_inputs(&scan);
    draw_states(&scan);
    draw_directions(step, scan.batched ? "directions" : "scan_input_directions", scan.input_count);
    if (scan.batched && choose_percent(step->choices, 40))
        draw_lengths(&scan);
    draw_body(&scan);
}

const Recipe SCAN_RECIPES[] = {
    {"Scan", draw_scan},
    {0},
};
