// The losses of a classifier.
#include "generator/step.h"

static void draw_loss(Step *step) {
    const Shape *scores = &step_operand(step, 0, (Need){RANKS(2, 5)})->shape;
    int64_t classes = scores->dims[1];
    EXPECT(step, classes > 0);
    bool ignores = choose_percent(step->choices, 45);
    int64_t ignored = CHOOSE(step->choices, int64_t, 0, classes - 1, classes, -1, -100);
    if (ignores)
        ignored = step_int(step, "ignore_index", ignored);
    Shape samples = SHAPE(scores->dims[0]);
    for (int axis = 2; axis < scores->rank; axis++)
        samples.dims[samples.rank++] = scores->dims[axis];
    Tensor *labels = builder_tensor(step->builder, step_type(step, 1), &samples);
    Choices bulk = choices_branch(step->choices);
    for (size_t i = 0; i < labels->count; i++)
        tensor_set(labels, i,
                   ignores && choose_percent(&bulk, 25) ? ignored
                                                        : choose_between(&bulk, 0, classes - 1));
    step_given(step, 1, labels);
    step_optional(step, 2, 50, (Need){&SHAPE(classes), .weight = true});
    step_string(step, "reduction", CHOOSE(step->choices, const char *, "mean", "sum", "none"));
    step->output_count = (size_t)choose_between(step->choices, 1, step->node.schema->most_outputs);
}

const Recipe LOSS_RECIPES[] = {
    {"NegativeLogLikelihoodLoss", draw_loss},
    {"SoftmaxCrossEntropyLoss", draw_loss},
    {0},
};
