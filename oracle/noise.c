#include "oracle/noise.h"

#include "oracle/plain.h"
#include "oracle/spread.h"

const Rule RULE_NOISE = {
    "noise", BASIS_CUSTOM,
    "a result is as near to the exact one as the rounding of a careful runtime leaves it"};

// A quiet twin seldom crosses the step that a runtime crossed. Loud ones do, and count for less.
#define LOUDNESS 8.0
#define LOUD_WEIGHT 0.25

// Twins of a small case are cheap, and its few elements need many. A large one has the reverse.
enum { TWINS_WITH_SETS = 48, SMALL_TWINS = 24, LARGE_TWINS = 6, LARGE_OUTPUT = 4096 };

typedef LIST(const Tensor *) Tensors;

typedef struct {
    Value nominal;
    LIST(Spread *) spreads; // one for each tensor in it
    bool reshaped;          // some twin gave it another shape, or gave none
} Output;

struct Noise {
    Arena *arena;
    const Evaluation *evaluation;
    Feeds feeds;
    Output *outputs; // NULL until the first twin
    int twins, usable;
};

Noise *noise_create(Arena *arena, const Evaluation *evaluation, Feeds feeds) {
    Noise noise = {arena, evaluation, feeds};
    return CLONE(arena, &noise);
}

static void list_tensors(Arena *arena, const Value *value, Tensors *tensors) {
    if (value->tensor)
        LIST_PUSH(arena, *tensors, value->tensor);
    FOR_EACH (item, value->items)
        list_tensors(arena, item, tensors);
}

static void list_sets(const Allowed *value, const Allowed ***next) {
    if (value->kind == VALUE_TENSOR)
        *(*next)++ = value;
    FOR_EACH (item, value->items)
        list_sets(*item, next);
}

static Symptom form_difference(const Value *a, const Value *b) {
    if (a->kind != b->kind || (a->tensor && a->tensor->type != b->tensor->type))
        return SYMPTOM_WRONG_TYPE;
    if (a->items.count != b->items.count ||
        (a->tensor && !shape_equal(&a->tensor->shape, &b->tensor->shape)))
        return SYMPTOM_WRONG_SHAPE;
    Symptom symptom = SYMPTOM_NONE;
    for (size_t i = 0; i < a->items.count && !symptom; i++)
        symptom = form_difference(&a->items.items[i], &b->items.items[i]);
    return symptom;
}

static void begin(Noise *noise) {
    Arena *arena = noise->arena;
    noise->outputs = NEW_ARRAY(arena, Output, noise->evaluation->outputs.count);
    for (size_t i = 0; i < noise->evaluation->outputs.count; i++) {
        Output *output = &noise->outputs[i];
        Tensors tensors = {0};
        output->nominal = allowed_nominal(arena, noise->evaluation->outputs.items[i]);
        list_tensors(arena, &output->nominal, &tensors);
        FOR_EACH (tensor, tensors)
            LIST_PUSH(arena, output->spreads, spread_create(arena, *tensor));
    }
}

static void add_twin(Noise *noise) {
    const Evaluation *base = noise->evaluation;
    int index = noise->twins++;
    bool loud = index % 3;
    Manner manner = {.loudness = loud ? LOUDNESS : 1,
                     .seed = (uint64_t)index,
                     .one_sided = index % 3 == 2,
                     .saturates = index % 2,
                     .least_bulk = base->plain ? base->plain->manner.least_bulk : SIZE_MAX};
    Arena *arena = arena_create(UNLIMITED);
    const Evaluation *twin =
        evaluate_plainly(arena, base->profile, base->model, noise->feeds, manner);
    noise->usable += !twin->exhausted;
    for (size_t i = 0; i < twin->outputs.count && !twin->exhausted; i++) {
        Output *output = &noise->outputs[i];
        Value value = allowed_nominal(arena, twin->outputs.items[i]);
        Tensors tensors = {0};
        if (form_difference(&output->nominal, &value))
            output->reshaped = true;
        else
            list_tensors(arena, &value, &tensors);
        for (size_t k = 0; k < tensors.count; k++)
            spread_add(output->spreads.items[k], tensors.items[k], loud ? LOUD_WEIGHT : 1);
    }
    arena_destroy(arena);
}

static void measure(Noise *noise) {
    if (!noise->outputs) {
        begin(noise);
        add_twin(noise);
    }
}

typedef struct {
    Noise *noise, *other;
    size_t output, other_output;
    const Value *expected, *actual;
    const Allowed *sets;
} Question;

static NoiseVerdict weigh_values(Arena *scratch, const Question *question) {
    const Output *output = &question->noise->outputs[question->output];
    const Output *other =
        question->other ? &question->other->outputs[question->other_output] : NULL;
    Tensors expected = {0}, actual = {0};
    list_tensors(scratch, question->expected, &expected);
    list_tensors(scratch, question->actual, &actual);
    const Allowed **sets = NEW_ARRAY(scratch, const Allowed *, actual.count), **next = sets;
    if (question->sets)
        list_sets(question->sets, &next);
    NoiseVerdict verdict = {0};
    for (size_t k = 0; k < actual.count && !verdict.mismatch.symptom; k++) {
        Spread spread = *output->spreads.items[k];
        if (other && k < other->spreads.count) {
            spread.unsteady = arena_copy(scratch, spread.unsteady, spread.base->count);
            spread_join(&spread, other->spreads.items[k]);
        }
        Distance distance = spread_distance(&spread, expected.items[k], actual.items[k], sets[k]);
        verdict.blurred |= distance.blurred;
        verdict.excess = GREATER(verdict.excess, distance.in_noise);
        if (distance.excess <= 1)
            continue;
        Value pair[] = {value_of_tensor(expected.items[k]), value_of_tensor(actual.items[k])};
        const Value *kept = arena_copy(question->noise->arena, pair, sizeof pair);
        verdict.mismatch = (Mismatch){.symptom = SYMPTOM_WRONG_VALUE,
                                      .actual = &kept[1],
                                      .expected = &kept[0],
                                      .wrong_count = distance.wrong_count};
        for (size_t i = 0; i < SHOWN_ELEMENTS; i++)
            verdict.mismatch.wrong[i] = distance.wrong[i];
    }
    return verdict;
}

static NoiseVerdict weigh(const Question *question) {
    const Output *output = &question->noise->outputs[question->output];
    Symptom symptom = form_difference(question->expected, question->actual);
    bool measured =
        question->noise->usable && !form_difference(question->expected, &output->nominal);
    if (symptom == SYMPTOM_WRONG_TYPE || (symptom && measured && !output->reshaped))
        return (NoiseVerdict){
            {.symptom = symptom, .actual = question->actual, .expected = question->expected}};
    if (symptom || !measured)
        return (NoiseVerdict){.blurred = true};
    Arena *scratch = arena_create(UNLIMITED);
    NoiseVerdict verdict = weigh_values(scratch, question);
    arena_destroy(scratch);
    // The shapes inside depend on rounding, so the values may come by another way than the twins'.
    return verdict.mismatch.symptom && output->reshaped && question->sets
               ? (NoiseVerdict){.blurred = true}
               : verdict;
}

static int twins_needed(const Noise *noise, const Mismatch *mismatch) {
    size_t count = mismatch->actual->tensor ? mismatch->actual->tensor->count : 0;
    if (mismatch->symptom == SYMPTOM_WRONG_TYPE)
        return 0;
    if (!noise->evaluation->plain)
        return TWINS_WITH_SETS;
    size_t given = case_elements(noise->evaluation->model, noise->feeds);
    if (GREATER(count, given) < LARGE_OUTPUT)
        return SMALL_TWINS;
    return count >= LARGE_OUTPUT / 8 && mismatch->wrong_count > count / 2 ? LARGE_TWINS / 2
                                                                          : LARGE_TWINS;
}

// One twin clears most results. More are run only to be sure of one that seems wrong.
static NoiseVerdict answer(const Question *question) {
    Noise *noise = question->noise;
    NoiseVerdict verdict = weigh(question);
    while (verdict.mismatch.symptom && noise->twins < twins_needed(noise, &verdict.mismatch)) {
        add_twin(noise);
        if (question->other && question->other->twins < noise->twins)
            add_twin(question->other);
        verdict = noise->usable < noise->twins ? (NoiseVerdict){.blurred = true} : weigh(question);
        if (noise->usable < noise->twins)
            noise->usable = 0;
    }
    return verdict;
}

NoiseVerdict noise_judge(Noise *noise, size_t output, const Value *actual) {
    const Allowed *allowed = noise->evaluation->outputs.items[output];
    bool plain = noise->evaluation->plain;
    if (allowed->kind == VALUE_OTHER || allowed->doubt || allowed->opened)
        return (NoiseVerdict){.blurred = true};
    if (!plain && !sets_leave_doubt(allowed, actual))
        return (NoiseVerdict){0};
    if (plain && allowed->concrete && actual->tensor &&
        tensor_equal(allowed->concrete, actual->tensor))
        return (NoiseVerdict){0};
    measure(noise);
    return answer(&(Question){.noise = noise,
                              .output = output,
                              .expected = &noise->outputs[output].nominal,
                              .actual = actual,
                              .sets = plain ? NULL : allowed});
}

NoiseVerdict noise_compare(Noise *noise, size_t output, Noise *other, size_t other_output,
                           const Value *expected, const Value *actual) {
    measure(noise);
    if (other)
        measure(other);
    return answer(&(Question){.noise = noise,
                              .other = other,
                              .output = output,
                              .other_output = other_output,
                              .expected = expected,
                              .actual = actual});
}

double noise_size(Noise *noise, size_t output) {
    const Allowed *allowed = noise->evaluation->outputs.items[output];
    if (allowed->kind == VALUE_OTHER || allowed->opened)
        return NAN;
    measure(noise);
    double most = noise->usable ? 0 : NAN;
    FOR_EACH (spread, noise->outputs[output].spreads)
        most = GREATER(most, spread_size(*spread));
    return most;
}
