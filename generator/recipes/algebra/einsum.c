// Einsum, with diagonals, ellipses, lone sums and implicit outputs.
#include "generator/step.h"

#include <string.h>

enum { LETTERS = 26, MOST_LABELS = 5 };

typedef struct {
    Step *step;
    char letters[LETTERS]; // in the order in which they come into use
    int64_t lengths[LETTERS];
    int count;
    bool has_ellipsis;
    Shape ellipsis;
    Buffer text;
} Equation;

static int new_label(Equation *equation, int64_t length) {
    EXPECT(equation->step, equation->count < LETTERS);
    equation->lengths[equation->count] = length;
    return equation->count++;
}

// Writes labels, and the ellipsis before the one at `ellipsis_at` unless that is negative.
static void write_term(Equation *equation, const int *labels, int count, int ellipsis_at) {
    for (int i = 0; i <= count; i++) {
        if (i == ellipsis_at)
            buffer_format(&equation->text, "...");
        if (i < count)
            buffer_append(&equation->text, &equation->letters[labels[i]], 1);
    }
}

static void write_sign(Equation *equation, const char *sign) {
    buffer_format(&equation->text, choose_percent(equation->step->choices, 15) ? " %s " : "%s",
                  sign);
}

static int place_ellipsis(const Equation *equation, int count) {
    Choices *choices = equation->step->choices;
    if (!equation->has_ellipsis)
        return -1;
    return choose_percent(choices, 60) ? 0 : (int)choose_between(choices, 0, count);
}

static void draw_first_term(Equation *equation) {
    Step *step = equation->step;
    const Shape *shape = &step_operand(step, 0, (Need){RANKS(0, MOST_LABELS)})->shape;
    equation->has_ellipsis = choose_percent(step->choices, 35);
    int covered = equation->has_ellipsis ? (int)choose_between(step->choices, 0, shape->rank) : 0;
    int labels[MOST_LABELS] = {0}, count = shape->rank - covered;
    int ellipsis_at = place_ellipsis(equation, count);
    for (int axis = 0; axis < covered; axis++)
        equation->ellipsis.dims[equation->ellipsis.rank++] = shape->dims[ellipsis_at + axis];
    for (int i = 0; i < count; i++) {
        int64_t length = shape->dims[i < ellipsis_at ? i : i + covered];
        int earlier = (int)choose_below(step->choices, (uint64_t)GREATER(equation->count, 1));
        bool diagonal =
            i && equation->lengths[earlier] == length && choose_percent(step->choices, 50);
        labels[i] = diagonal ? earlier : new_label(equation, length);
    }
    write_term(equation, labels, count, ellipsis_at);
}

static void draw_further_term(Equation *equation, size_t index) {
    Step *step = equation->step;
    int labels[MOST_LABELS] = {0}, count = CHOOSE(step->choices, int, 0, 1, 1, 2, 2, 2, 3, 3);
    int ellipsis_at = choose_percent(step->choices, 75) ? place_ellipsis(equation, count) : -1;
    Shape shape = SCALAR;
    for (int i = 0; i <= count; i++) {
        for (int axis = 0; i == ellipsis_at && axis < equation->ellipsis.rank; axis++)
            shape.dims[shape.rank++] =
                choose_percent(step->choices, 20) ? 1 : equation->ellipsis.dims[axis];
        if (i == count)
            break;
        labels[i] = equation->count && choose_percent(step->choices, 65)
                        ? (int)choose_below(step->choices, (uint64_t)equation->count)
                        : new_label(equation, choose_between(step->choices, 1, 4));
        shape.dims[shape.rank++] = equation->lengths[labels[i]];
    }
    step_operand(step, index, (Need){&shape});
    write_sign(equation, ",");
    write_term(equation, labels, count, ellipsis_at);
}

static void draw_output_term(Equation *equation) {
    Choices *choices = equation->step->choices;
    int labels[LETTERS] = {0}, count = 0;
    for (int label = 0; label < equation->count; label++)
        if (choose_percent(choices, 60))
            labels[count++] = label;
    if (choose_percent(choices, 60))
        choose_shuffle(choices, labels, (size_t)count, sizeof *labels);
    write_sign(equation, "->");
    write_term(equation, labels, count, place_ellipsis(equation, count));
}

static void draw_einsum(Step *step) {
    Equation equation = {step, .text.arena = step->arena};
    memcpy(equation.letters, "abcdefghijklmnopqrstuvwxyz", LETTERS);
    choose_shuffle(step->choices, equation.letters, LETTERS, 1);
    draw_first_term(&equation);
    size_t operands = CHOOSE(step->choices, size_t, 1, 1, 2, 2, 2, 2, 3);
    for (size_t index = 1; index < operands; index++)
        draw_further_term(&equation, index);
    // An empty attribute would count as a missing one.
    if (choose_percent(step->choices, 75) || !equation.text.size)
        draw_output_term(&equation);
    step_string(step, "equation", buffer_text(&equation.text));
}

const Recipe EINSUM_RECIPES[] = {
    {"Einsum", draw_einsum, .percent = 250},
    {0},
};
