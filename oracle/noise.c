#include "oracle/noise.h"

#include "oracle/plain.h"
#include "oracle/spread.h"

const Rule RULE_NOISE = {
    "noise", BASIS_CUSTOM,
    "a result is as near to the exact one as the rounding of a careful runtime leaves it"};

// A quiet twin seldom crosses the step that a runtime crossed. Loud ones do, and count for less.
// In a large model a quiet twin crosses many, so there a loud one counts only in proportion.
#define LOUDNESS 8.0
#define LOUD_WEIGHT 0.25

// Twins of a small case are cheap, and its few elements need many. A large one has the reverse.
enum { TWINS_WITH_SETS = 64, SMALL_TWINS = 24, LARGE_TWINS = 6, LARGE_OUTPUT = 4096 };

typedef LIST(const Tensor *) Tensors;

typedef struct Output {
    struct Output *namesake; // a graph may return one value twice
    Value nominal;
    LIST(Spread *) spreads; // one for each tensor in it
    bool opened;            // some twin has open elements in it
    bool reshaped;          // some twin gave it another shape, or gave none
} Output;

struct Noise {
    Arena *arena;
    const Evaluation *evaluation;
    const Model *model;
    Feeds feeds;
    Output *outputs; // NULL until the first twin
    NameMap by_name;
    int twins;
    bool cut_short;    // some twin ran out of time or memory
    bool overflowed;   // some careful twin crossed the largest value of a type
    bool may_overflow; // some twin came near it
};

Noise *noise_create(Arena *arena, const Evaluation *evaluation, const Model *model, Feeds feeds) {
    Noise noise = {.arena = arena,
                   .evaluation = evaluation,
                   .model = model,
                   .feeds = feeds,
                   .by_name.arena = arena};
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

static void begin(Noise *noise) {
    Arena *arena = noise->arena;
    noise->outputs = NEW_ARRAY(arena, Output, noise->evaluation->outputs.count);
    for (size_t i = 0; i < noise->evaluation->outputs.count; i++) {
        Output *output = &noise->outputs[i];
        const char *name = noise->model->graph.outputs.items[i].name;
        output->namesake = name_map_get(&noise->by_name, name);
        name_map_set(&noise->by_name, name, output);
        Tensors tensors = {0};
        output->nominal = allowed_nominal(arena, noise->evaluation->outputs.items[i]);
        list_tensors(arena, &output->nominal, &tensors);
        FOR_EACH (tensor, tensors)
            LIST_PUSH(arena, output->spreads, spread_create(arena, *tensor));
    }
}

// A lawful twin shows where a runtime that is not careful may come to NaN or infinity.
typedef enum { QUIET, LOUD, ONE_SIDED, LAWFUL } Kind;

typedef struct {
    Noise *noise;
    Kind kind;
    Departure departure;
    double weight;
    Arena *scratch;
} Twin;

static void take_output(Output *output, const Allowed *result, const Twin *twin) {
    Arena *scratch = twin->scratch;
    Value value = allowed_nominal(scratch, result);
    output->opened |= result->opened || result->doubt;
    if (values_differ_in_form(&output->nominal, &value)) {
        output->reshaped = true;
        return;
    }
    Tensors tensors = {0};
    list_tensors(scratch, &value, &tensors);
    for (size_t k = 0; k < tensors.count; k++) {
        if (twin->departure == DEPARTS_TO_NAN)
            spread_add_flips(output->spreads.items[k], tensors.items[k]);
        if (twin->kind == LAWFUL)
            spread_add_specials(output->spreads.items[k], tensors.items[k]);
        else
            spread_add(output->spreads.items[k], tensors.items[k], twin->weight);
    }
}

static void take_value(void *context, const char *name, const Allowed *value) {
    const Twin *twin = context;
    for (Output *output = name_map_get(&twin->noise->by_name, name); output;
         output = output->namesake)
        take_output(output, value, twin);
}

// One lawful twin and one quiet one of a small case are set aside for this.
static Departure departure_of(Kind kind, int round) {
    return kind == LAWFUL && round == 2  ? DEPARTS_TO_NAN
           : kind == QUIET && round == 4 ? DEPARTS_TO_FINITE
                                         : DEPARTS_EVERYWHERE;
}

static void add_twin(Noise *noise) {
    const Evaluation *base = noise->evaluation;
    int index = noise->twins++, kinds = base->plain ? LAWFUL : LAWFUL + 1;
    Kind kind = (Kind)(index % kinds);
    Arena *arena = arena_create(UNLIMITED);
    double weight = kind == QUIET                               ? 1
                    : case_is_large(noise->model, noise->feeds) ? 1 / LOUDNESS
                                                                : LOUD_WEIGHT;
    Departure departure = base->plain ? DEPARTS_EVERYWHERE : departure_of(kind, index / kinds);
    Manner manner = {.visit = take_value,
                     .context = &(Twin){.noise = noise,
                                        .kind = kind,
                                        .departure = departure,
                                        .weight = weight,
                                        .scratch = arena},
                     .loudness = kind == LOUD || kind == ONE_SIDED ? LOUDNESS : 1,
                     .seed = (uint64_t)index,
                     .side = kind != ONE_SIDED   ? 0
                             : index / kinds % 2 ? -1
                                                 : 1,
                     .uniform = kind == LAWFUL && index / kinds % 2,
                     .departure = departure,
                     .saturates = index % 2 || departure == DEPARTS_TO_FINITE,
                     .careless = kind == LAWFUL,
                     .least_bulk = base->plain ? base->plain->manner.least_bulk : SIZE_MAX};
    const Evaluation *twin =
        evaluate_plainly(arena, base->profile, noise->model, noise->feeds, manner);
    noise->cut_short |= twin->exhausted;
    noise->may_overflow |= twin->plain->near_overflow && !base->plain;
    noise->overflowed |= twin->plain->overflowed && kind == QUIET && !base->plain;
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
        Spread spread =
            other && k < other->spreads.count
                ? spread_joined(scratch, output->spreads.items[k], other->spreads.items[k])
                : *output->spreads.items[k];
        Distance distance =
            spread_distance(&spread, expected.items[k], actual.items[k],
                            (Sets){sets[k], output->opened, question->noise->may_overflow},
                            (Thresholds){ELEMENT_THRESHOLD, MEAN_THRESHOLD});
        // Twins that overflow come to NaN, which a comparison hides. They then agree by chance.
        if (distance.excess > 1 && question->noise->overflowed && sets[k] &&
            actual.items[k]->type == TYPE_BOOL)
            distance = (Distance){.blurred = true};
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
    Symptom symptom = values_differ_in_form(question->expected, question->actual);
    bool measured =
        !question->noise->cut_short && !values_differ_in_form(question->expected, &output->nominal);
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
    size_t given = case_elements(noise->model, noise->feeds);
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
        verdict = weigh(question);
    }
    return verdict;
}

static bool is_near(const Allowed *allowed, const Value *actual) {
    if (allowed->kind == VALUE_TENSOR)
        return allowed->concrete && actual->tensor &&
               tensors_are_near(allowed->concrete, actual->tensor);
    bool near = allowed->kind == actual->kind && allowed->items.count == actual->items.count;
    for (size_t i = 0; near && i < actual->items.count; i++)
        near = is_near(allowed->items.items[i], &actual->items.items[i]);
    return near;
}

NoiseVerdict noise_judge(Noise *noise, size_t output, const Value *actual) {
    const Allowed *allowed = noise->evaluation->outputs.items[output];
    bool plain = noise->evaluation->plain;
    if (allowed->kind == VALUE_OTHER || (plain && allowed->doubt) || allowed->opened)
        return (NoiseVerdict){.blurred = allowed->opened && !allowed->opened->random};
    if (!plain && !sets_leave_doubt(allowed, actual))
        return (NoiseVerdict){0};
    if (plain && is_near(allowed, actual))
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
    double most = noise->cut_short ? NAN : 0;
    FOR_EACH (spread, noise->outputs[output].spreads)
        most = GREATER(most, spread_size(*spread));
    return most;
}

bool noise_is_below(Noise *noise, size_t output, double share) {
    // Without a twin, the result was too near for any noise to have hidden something.
    if (!noise->outputs)
        return type_is_float(noise->evaluation->outputs.items[output]->type);
    double size = noise_size(noise, output);
    if (isnan(size))
        return false;
    FOR_EACH (spread, noise->outputs[output].spreads)
        if (!type_is_float((*spread)->base->type) || spread_size(*spread) > share * (*spread)->size)
            return false;
    return true;
}

double noise_reach(Noise *noise, size_t output, size_t element) {
    measure(noise);
    while (noise->twins < (noise->evaluation->plain ? 1 : TWINS_WITH_SETS))
        add_twin(noise);
    return spread_reach(noise->outputs[output].spreads.items[0], element);
}
