// Operators that draw random values. Each element is open, but keeps the range that it lies in.
#include "oracle/arithmetic.h"
#include "oracle/indexing.h"

static const Rule NO_DISTRIBUTION = {"random-no-distribution", BASIS_UNDEFINED,
                                     "these parameters describe no distribution",
                                     .permits_error = true, .random = true};
static const Rule IDLE_RATIO = {
    "dropout-idle-ratio", BASIS_SILENT,
    "outside training the ratio is ignored, and yet must be from 0 to below 1",
    .permits_error = true};
static const Rule EARLY_MASK = {"dropout-early-mask", BASIS_SILENT,
                                "before opset 12 the mask outside training is not described"};

// A normal value lies further from its mean with a probability of 1.5e-23.
enum { MOST_DEVIATIONS = 10 };

static void put_random(Allowed *tensor, size_t index, Cell range) {
    allowed_put(tensor, index, range);
    Cell *stored = &tensor->cells[index];
    stored->rule = range.rule && range.rule->random ? range.rule : &RULE_RANDOM;
    stored->open = true;
}

// The type that `dtype` names, or else that of the input.
static ElementType drawn_type(Call *call) {
    return node_attribute(call->node, "dtype") ? call_type_attribute(call, "dtype", 0)
                                               : call->inputs[0]->type;
}

// Runtimes shift and scale a standard value, with parameters that are only float32.
static Cell shifted(Call *call, const Arithmetic *math, Cell shift, Cell scale, Cell standard) {
    math = math->type == TYPE_FLOAT64 ? call_math(call, TYPE_FLOAT32) : math;
    return cell_add(math, cell_round(math, shift),
                    cell_multiply(math, cell_round(math, scale), standard));
}

static Cell normal_range(Call *call, const Arithmetic *math) {
    Number mean = node_float(call->node, "mean"), scale = node_float(call->node, "scale");
    if (!isfinite(mean + scale) || scale < 0)
        return cell_open(&NO_DISTRIBUTION, mean);
    if (scale == 0)
        call_excuse(call, &NO_DISTRIBUTION);
    return shifted(call, math, cell_exact(mean), cell_exact(scale),
                   cell_range(0, -MOST_DEVIATIONS, MOST_DEVIATIONS));
}

static Cell uniform_range(Call *call, const Arithmetic *math) {
    Number low = node_float(call->node, "low"), high = node_float(call->node, "high");
    if (!isfinite(high - low) || high < low)
        return cell_open(&NO_DISTRIBUTION, low);
    return shifted(call, math, cell_exact(low), cell_exact(high - low), cell_range(0.5, 0, 1));
}

enum { NORMAL, UNIFORM };

static void run_draw(Call *call) {
    Shape shape = call->input_count ? call->inputs[0]->shape
                                    : call_shape_of(call, node_ints(call->node, "shape"));
    ElementType type = drawn_type(call);
    REQUIRE(call, type_is_float(type), "the input is not a float, so dtype is needed");
    Allowed *y = call_output(call, 0, type, &shape);
    Cell range = (call->row->variant == NORMAL ? normal_range : uniform_range)(call, y->math);
    for (size_t i = 0; i < y->count; i++)
        put_random(y, i, range);
}

// From the first class that can be drawn to the last, and nominally the likeliest.
static Cell possible_classes(const Allowed *logits, size_t start, size_t count) {
    Cell classes = cell_range(0, INFINITY, -INFINITY);
    Number best = -INFINITY;
    bool some_sure = false, all_below_infinity = true;
    for (size_t i = 0; i < count; i++) {
        Cell logit = allowed_get(logits, start + i);
        some_sure |= logit.low > -INFINITY;
        all_below_infinity &= !logit.nan && logit.high < INFINITY;
        if (logit.high > -INFINITY)
            cell_include(&classes, i);
        if (logit.nominal > best) {
            best = logit.nominal;
            classes.nominal = i;
        }
    }
    return some_sure && all_below_infinity ? classes : cell_open(&NO_DISTRIBUTION, classes.nominal);
}

static void run_multinomial(Call *call) {
    const Allowed *logits = call->inputs[0];
    int64_t samples = node_int(call->node, "sample_size");
    REQUIRE(call, logits->shape.rank == 2 && logits->shape.dims[1] > 0,
            "the input is not a batch of classes");
    REQUIRE(call, samples > 0, "sample_size is not positive");
    Allowed *y = call_output(call, 0, drawn_type(call), &SHAPE(logits->shape.dims[0], samples));
    size_t class_count = (size_t)logits->shape.dims[1];
    call_spend(call, logits->count);
    for (size_t start = 0, i = 0; start < logits->count; start += class_count) {
        Cell classes = possible_classes(logits, start, class_count);
        for (int64_t sample = 0; sample < samples; sample++)
            put_random(y, i++, classes);
    }
}

// The prose and the function body give opposite outcomes, so even 0 and 1 fix no result.
static void run_bernoulli(Call *call) {
    const Allowed *x = call->inputs[0];
    Allowed *y = call_output(call, 0, drawn_type(call), &x->shape);
    for (size_t i = 0; i < y->count; i++) {
        Cell probability = allowed_get(x, i), outcome = cell_range(probability.nominal > 0.5, 0, 1);
        outcome.ends_only = true;
        bool valid = !probability.nan && probability.low >= 0 && probability.high <= 1;
        put_random(y, i, valid ? outcome : cell_open(&NO_DISTRIBUTION, outcome.nominal));
    }
}

static Cell optional_scalar(Call *call, size_t index, Number otherwise) {
    const Allowed *input = call_input(call, index);
    REQUIRE(call, !input || input->count == 1, "ratio or training_mode is not a scalar");
    return input ? allowed_get(input, 0) : cell_exact(otherwise);
}

// 1 / (1 - ratio), in the coarsest type that a runtime has reason to use.
static Cell survivor_scale(Call *call, Cell ratio) {
    const Arithmetic *math = call_math(call, TYPE_FLOAT32);
    for (size_t i = 0; i < 2; i++)
        if (call_input(call, i) && call->inputs[i]->math->unit > math->unit)
            math = call->inputs[i]->math;
    Cell scale = cell_reciprocal(math, cell_subtract(math, cell_exact(1), cell_round(math, ratio)));
    return ratio.nan || ratio.low < 0 || ratio.high >= 1 ? cell_open(&NO_DISTRIBUTION, 1) : scale;
}

static void run_dropout(Call *call) {
    const Allowed *x = call->inputs[0];
    Cell training = optional_scalar(call, 2, false);
    Cell ratio = cell_is(training, false) ? cell_exact(0) : optional_scalar(call, 1, 0.5);
    bool copies = cell_is(ratio, 0);
    const Allowed *given = call_input(call, 1);
    Cell spelled = given && given->count == 1 ? allowed_get(given, 0) : cell_exact(0);
    if (copies && (spelled.nan || spelled.low < 0 || spelled.high >= 1))
        call_excuse(call, &IDLE_RATIO);
    if (call_wants_output(call, 1)) {
        Allowed *mask = call_output(call, 1, call_output_type(call, 1), &x->shape);
        for (size_t i = 0; i < mask->count; i++) {
            mask->cells[i] = call->version < 12 ? cell_open(&EARLY_MASK, true) : cell_exact(true);
            if (!copies)
                put_random(mask, i, cell_range(true, false, true));
        }
    }
    if (copies) {
        call_set_output(call, 0, x);
        return;
    }
    Allowed *y = call_output(call, 0, x->type, &x->shape);
    Cell scale = cell_select(training, survivor_scale(call, ratio), cell_exact(1));
    for (size_t i = 0; i < y->count; i++) {
        Cell value = allowed_get(x, i);
        Cell range = cell_union(cell_multiply(x->math, value, scale), cell_exact(0));
        // Infinity may be dropped by a product with zero.
        range.nan |= cell_may_be_infinite(range);
        put_random(y, i, range);
    }
}

const Operator RANDOM_OPERATORS[] = {
    {"RandomNormal", run_draw, .variant = NORMAL},
    {"RandomNormalLike", run_draw, .variant = NORMAL},
    {"RandomUniform", run_draw, .variant = UNIFORM},
    {"RandomUniformLike", run_draw, .variant = UNIFORM},
    {"Multinomial", run_multinomial},
    {"Bernoulli", run_bernoulli},
    {"Dropout", run_dropout},
    {0},
};
