// The losses of a classifier: NegativeLogLikelihoodLoss, and the same after a LogSoftmax.
#include "oracle/operators/algebra/lanes.h"
#include "oracle/operators/algebra/softmax.h"
#include "oracle/sum.h"
#include "support/text.h"

static const Rule IGNORED_IN_MEAN = {"loss-ignored-in-mean", BASIS_SILENT,
                                     "a mean may or may not count the samples that are ignored"};
static const Rule NO_SAMPLES = {"loss-no-samples", BASIS_UNDEFINED,
                                "the mean of no samples is undefined", .permits_error = true};

typedef struct {
    const Allowed *scores, *weights;
    Groups samples;
    const Attribute *ignored;
} Classifier;

// What one sample adds to the loss, and to the divisor of its mean in each of the two readings.
typedef struct {
    Cell loss, applied_weight, listed_weight;
} Sample;

static Sample open_sample(const Rule *rule) {
    return (Sample){cell_open(rule, 0), cell_open(rule, 0), cell_open(rule, 0)};
}

static Sample sample_of_class(const Classifier *classifier, size_t index, Number label) {
    const Arithmetic *math = classifier->scores->math;
    bool known = label >= 0 && label < classifier->samples.size;
    Cell weight = !classifier->weights ? cell_exact(1)
                  : known              ? allowed_get(classifier->weights, (size_t)label)
                                       : cell_exact(0);
    if (classifier->ignored && label == classifier->ignored->integer)
        return (Sample){cell_exact(0), cell_exact(0), weight};
    if (!known)
        return open_sample(&RULE_INDEX_RANGE);
    size_t offset = group_element(&classifier->samples, index, (size_t)label);
    Cell loss = cell_negate(math, allowed_get(classifier->scores, offset));
    return (Sample){classifier->weights ? cell_multiply(math, loss, weight) : loss, weight, weight};
}

static Sample either_sample(Sample a, Sample b) {
    return (Sample){cell_union(a.loss, b.loss), cell_union(a.applied_weight, b.applied_weight),
                    cell_union(a.listed_weight, b.listed_weight)};
}

static Sample sample_of(const Classifier *classifier, size_t index, Cell label) {
    Sample sample = sample_of_class(classifier, index, label.nominal);
    if (cell_is_exact(label))
        return sample;
    if (label.open || label.low < 0 || label.high >= classifier->samples.size)
        return either_sample(sample, open_sample(&RULE_INDEX_RANGE));
    for (size_t other = (size_t)label.low; other <= (size_t)label.high; other++)
        sample = either_sample(sample, sample_of_class(classifier, index, other));
    return sample;
}

static Cell mean_loss(const Sum *losses, const Sum *applied, const Sum *listed, bool any_ignored) {
    Cell total = sum_end(losses), mean = cell_divide(losses->math, total, sum_end(applied));
    // Each loss may be divided before it is added.
    mean = cell_widen(mean, 0, losses->terms * losses->math->underflow);
    if (!any_ignored)
        return mean;
    return cell_under(&IGNORED_IN_MEAN,
                      cell_union(mean, cell_divide(losses->math, total, sum_end(listed))));
}

static Classifier classifier_of(Call *call, const Allowed *scores) {
    const Allowed *weights = call_input(call, 2);
    Shape samples = shape_reduced(&scores->shape, axis_span(1, 2), false);
    REQUIRE(call, shape_equal(&samples, &call->inputs[1]->shape),
            "there is not one label for each sample");
    REQUIRE(call, !weights || shape_equal(&weights->shape, &SHAPE(scores->shape.dims[1])),
            "there is not one weight for each class");
    return (Classifier){scores, weights, call_groups(call, &scores->shape, axis_span(1, 2)),
                        node_attribute(call->node, "ignore_index")};
}

static void put_losses(Call *call, const Allowed *log_probabilities) {
    const Allowed *labels = call->inputs[1];
    const Arithmetic *math = log_probabilities->math;
    Classifier classifier = classifier_of(call, log_probabilities);
    const char *reduction = node_string(call->node, "reduction");
    bool each = string_equal(reduction, "none"), mean = string_equal(reduction, "mean");
    REQUIRE(call, each || mean || string_equal(reduction, "sum"), "the reduction is unknown");
    Allowed *y = call_output(call, 0, math->type, each ? &labels->shape : &SCALAR);
    Sum losses = sum_begin(math), applied = sum_begin(math), listed = sum_begin(math);
    bool any_ignored = false;
    for (size_t i = 0; i < labels->count; i++) {
        Cell label = allowed_get(labels, i);
        Sample sample = sample_of(&classifier, i, label);
        // In the sum, the rule of another open sample could hide this one.
        if (sample.applied_weight.open)
            call_note_rule(call, sample.applied_weight.rule);
        if (each)
            allowed_put(y, i, sample.loss);
        sum_add(&losses, sample.loss);
        sum_add(&applied, sample.applied_weight);
        sum_add(&listed, sample.listed_weight);
        any_ignored |= classifier.ignored && cell_spans(label, classifier.ignored->integer);
    }
    if (mean)
        allowed_put(y, 0,
                    labels->count ? mean_loss(&losses, &applied, &listed, any_ignored)
                                  : cell_open(&NO_SAMPLES, NAN));
    else if (!each)
        allowed_put(y, 0, sum_end(&losses));
}

enum { LOG_PROBABILITIES, SCORES };

static void run_loss(Call *call) {
    const Allowed *x = call->inputs[0];
    REQUIRE(call, x->shape.rank >= 2, "the input has no axis of classes");
    if (call->row->variant == SCORES) {
        // The body reshapes to [0, 0, -1] and back, when a later 0 has no dimension to copy.
        if (!shape_span(&x->shape, 0, 2) || !shape_span(&x->shape, 3, x->shape.rank))
            call_excuse(call, &RULE_EMPTY_IN_BODY);
        x = call_mapped_lanes(call, x, axis_span(1, 2), cells_log_softmax);
        call_set_output(call, 1, x);
    }
    put_losses(call, x);
}

const Operator LOSS_OPERATORS[] = {
    {"NegativeLogLikelihoodLoss", run_loss, .variant = LOG_PROBABILITIES},
    {"SoftmaxCrossEntropyLoss", run_loss, .variant = SCORES},
    {0},
};
