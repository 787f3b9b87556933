#include "oracle/narrow_noise.h"

#include "oracle/plain.h"
#include "oracle/rounder.h"
#include "oracle/spread.h"

#include <string.h>

const Rule RULE_NARROW_NOISE = {
    "narrow-noise", BASIS_CUSTOM,
    "a result is as near to the exact one as rounding to the narrower type leaves it"};

// A tool's errors have the size of a twin's, where a runtime's are only estimated. So these are
// lower than those of the usual noise.
static const Thresholds THRESHOLDS = {.element = 4, .mean = 3};

// A result that is off by this share of its size has not been checked, whatever explains it.
#define TELLING_SHARE 0.1
// The steps of a run, up to which many twins are quick.
#define QUICK_WORK 2e7

enum { MANY_TWINS = 64, FEW_TWINS = 12 };

typedef struct {
    Value nominal;
    LIST(Spread *) spreads; // one for each tensor in it
    bool open;              // the exact run has open elements in it
    bool opened;            // some twin has
    bool reshaped;          // some twin gave it another shape, or gave none
} Output;

struct NarrowNoise {
    Arena *arena;
    const Evaluation *evaluation;
    const Model *model;
    Feeds feeds;
    Rounder *rounder;
    Output *outputs;
    uint64_t shapes; // of the exact run
    int twins, most_twins;
    bool broken, cut_short;
};

static const Evaluation *run_twin(const NarrowNoise *noise, Arena *arena, Feeds feeds, int twin) {
    const Evaluation *base = noise->evaluation;
    return evaluate_plainly(
        arena, base->profile, noise->model, feeds,
        (Manner){.loudness = twin > 1,
                 .seed = (uint64_t)twin,
                 .least_bulk = base->plain ? base->plain->manner.least_bulk : USUAL_LEAST_BULK,
                 .rounder = noise->rounder});
}

static void add_spreads(Arena *arena, Output *output, const Value *value) {
    if (value->tensor)
        LIST_PUSH(arena, output->spreads, spread_create(arena, value->tensor));
    FOR_EACH (item, value->items)
        add_spreads(arena, output, item);
}

static void survey_other_runs(NarrowNoise *noise, const Case *test_case, size_t set) {
    Arena *scratch = arena_create(UNLIMITED);
    Feeds first;
    if (first_run_feeds(noise->arena, noise->model, test_case->sets.items->inputs, &first))
        run_twin(noise, scratch, first, 0);
    for (size_t other = 0; other < test_case->sets.count; other++) {
        arena_reset(scratch);
        if (other != set)
            run_twin(noise, scratch, test_case->sets.items[other].inputs, 0);
    }
    arena_destroy(scratch);
}

NarrowNoise *narrow_noise_create(Arena *arena, const Narrowing *narrowing, const Case *test_case,
                                 size_t set, const Evaluation *evaluation) {
    if (!narrowing->type || evaluation->status != NODE_DONE)
        return NULL;
    NarrowNoise *noise = NEW(arena, NarrowNoise);
    *noise = (NarrowNoise){.arena = arena,
                           .evaluation = evaluation,
                           .model = &test_case->model,
                           .feeds = test_case->sets.items[set].inputs,
                           .rounder = rounder_create(arena, narrowing, &test_case->model),
                           .outputs = NEW_ARRAY(arena, Output, evaluation->outputs.count)};
    if (narrowing->calibrates)
        survey_other_runs(noise, test_case, set);
    Arena *scratch = arena_create(UNLIMITED);
    rounder_begin(noise->rounder, 0);
    const Evaluation *exact = run_twin(noise, scratch, noise->feeds, 0);
    noise->shapes = rounder_shapes(noise->rounder);
    noise->cut_short = exact->exhausted;
    noise->most_twins = plain_work(exact) < QUICK_WORK ? MANY_TWINS : FEW_TWINS;
    for (size_t i = 0; i < evaluation->outputs.count; i++) {
        Output *output = &noise->outputs[i];
        const Allowed *result =
            round_output(noise->rounder, scratch, noise->model->graph.outputs.items[i].name,
                         exact->outputs.items[i]);
        output->open = result->opened || result->doubt;
        output->nominal = allowed_nominal(arena, evaluation->outputs.items[i]);
        add_spreads(arena, output, &output->nominal);
    }
    arena_destroy(scratch);
    return rounder_applies(noise->rounder) || noise->cut_short ? noise : NULL;
}

static void add_tensors(Spread ***next, const Value *value, double weight) {
    if (value->tensor)
        spread_add(*(*next)++, value->tensor, weight);
    FOR_EACH (item, value->items)
        add_tensors(next, item, weight);
}

static void add_twin(NarrowNoise *noise) {
    Arena *scratch = arena_create(UNLIMITED);
    double weight = rounder_begin(noise->rounder, ++noise->twins);
    const Evaluation *twin = run_twin(noise, scratch, noise->feeds, noise->twins);
    noise->cut_short |= twin->exhausted;
    noise->broken |= twin->status != NODE_DONE || rounder_shapes(noise->rounder) != noise->shapes ||
                     (twin->excuse && !noise->evaluation->excuse);
    for (size_t i = 0; i < twin->outputs.count; i++) {
        Output *output = &noise->outputs[i];
        const Allowed *result =
            round_output(noise->rounder, scratch, noise->model->graph.outputs.items[i].name,
                         twin->outputs.items[i]);
        Value value = allowed_nominal(scratch, result);
        Spread **next = output->spreads.items;
        output->opened |= result->opened || result->doubt;
        if (values_differ_in_form(&output->nominal, &value))
            output->reshaped = true;
        else
            add_tensors(&next, &value, weight);
    }
    arena_destroy(scratch);
}

static bool add_twin_if_due(NarrowNoise *noise) {
    if (noise->cut_short || noise->twins == noise->most_twins)
        return false;
    add_twin(noise);
    return true;
}

// One tensor of an output.
typedef struct {
    const Tensor *expected, *actual;
    const Tensor *judged; // as `actual`, with the nominal value wherever the allowed set settles it
    double share;         // the root mean square of its error, over that of the nominal values
} Part;

typedef LIST(Part) Parts;

static Part part_of(Arena *arena, const Output *output, const Allowed *allowed,
                    const Tensor *expected, const Tensor *actual) {
    Tensor *judged = tensor_clone(arena, actual);
    size_t size = type_size(actual->type);
    Number errors = 0, sizes = 0;
    for (size_t i = 0; i < actual->count; i++) {
        Cell cell = allowed_get(allowed, i);
        // Sets that blur also come to allow anything, so only those count that mean it.
        if ((cell.open ? output->open : cell_is_tight(actual->type, cell)) &&
            cell_allows(cell, actual, i, false))
            memcpy((char *)judged->data + i * size, (const char *)expected->data + i * size, size);
        if (actual->type == TYPE_STRING) {
            errors += !bytes_equal(tensor_texts(judged)[i], tensor_texts(expected)[i]);
            sizes++;
            continue;
        }
        Number wanted = tensor_get(expected, i), got = tensor_get(judged, i);
        sizes += isfinite(wanted) ? wanted * wanted : 0;
        if (got != wanted && !(isnan(got) && isnan(wanted)))
            errors += isfinite(got - wanted) ? (got - wanted) * (got - wanted) : INFINITY;
    }
    return (Part){.expected = expected,
                  .actual = actual,
                  .judged = judged,
                  .share = errors > 0 ? (double)sqrtl(errors / sizes) : 0};
}

static void list_parts(Arena *arena, const Output *output, const Allowed *allowed,
                       const Value *expected, const Value *actual, Parts *parts) {
    if (actual->tensor)
        LIST_PUSH(arena, *parts, part_of(arena, output, allowed, expected->tensor, actual->tensor));
    for (size_t i = 0; i < actual->items.count; i++)
        list_parts(arena, output, allowed->items.items[i], &expected->items.items[i],
                   &actual->items.items[i], parts);
}

static const char *doubt_on_share(Arena *arena, double share) {
    return share <= TELLING_SHARE ? NULL
           : share > 1
               ? "is far off, which the narrower type can explain"
               : arena_format(arena,
                              "is off by %.0f%% of its size, which the narrower type can explain",
                              100 * share);
}

// One twin clears most results. More are run only to be sure of one that seems wrong.
static NarrowVerdict judge_part(NarrowNoise *noise, const Output *output, const Spread *spread,
                                const Part *part) {
    Distance distance;
    do
        distance = spread_distance(spread, part->expected, part->judged, (Sets){0}, THRESHOLDS);
    while (distance.excess > 1 && add_twin_if_due(noise));
    if (distance.excess <= 1)
        return (NarrowVerdict){.doubt = doubt_on_share(noise->arena, part->share)};
    if (noise->cut_short)
        return (NarrowVerdict){.doubt = "differs, and its noise could not be measured in time"};
    if (output->opened || output->reshaped)
        return (NarrowVerdict){
            .doubt = "differs, but follows from a value that the narrower type leaves open"};
    Value pair[] = {value_of_tensor(part->expected), value_of_tensor(part->actual)};
    const Value *kept = arena_copy(noise->arena, pair, sizeof pair);
    NarrowVerdict verdict = {.mismatch = {.symptom = SYMPTOM_WRONG_VALUE,
                                          .expected = &kept[0],
                                          .actual = &kept[1],
                                          .wrong_count = distance.wrong_count},
                             .excess = distance.in_noise,
                             .reach = spread_reach(spread, distance.wrong[0])};
    memcpy(verdict.mismatch.wrong, distance.wrong, sizeof distance.wrong);
    return verdict;
}

static NarrowVerdict judge_form(NarrowNoise *noise, const Output *output, const Value *actual,
                                Symptom symptom) {
    bool explained = false;
    while (symptom == SYMPTOM_WRONG_SHAPE &&
           !(explained = output->reshaped || noise->cut_short ||
                         (output->opened && rounder_lacks_scale(noise->rounder))) &&
           add_twin_if_due(noise))
        continue;
    if (explained)
        return (NarrowVerdict){.doubt = "has another shape, which the narrower type can explain"};
    return (NarrowVerdict){
        .mismatch = {.symptom = symptom, .expected = &output->nominal, .actual = actual}};
}

NarrowVerdict narrow_noise_judge(NarrowNoise *noise, size_t index, const Value *actual) {
    const Allowed *allowed = noise->evaluation->outputs.items[index];
    const Output *output = &noise->outputs[index];
    Symptom symptom = values_differ_in_form(&output->nominal, actual);
    if (allowed->kind == VALUE_OTHER || (allowed->doubt && symptom != SYMPTOM_WRONG_TYPE))
        return (NarrowVerdict){0};
    if (symptom)
        return judge_form(noise, output, actual, symptom);
    Arena *scratch = arena_create(UNLIMITED);
    Parts parts = {0};
    list_parts(scratch, output, allowed, &output->nominal, actual, &parts);
    NarrowVerdict worst = {0};
    for (size_t k = 0; k < parts.count && !worst.mismatch.symptom; k++) {
        if (parts.items[k].share == 0)
            continue;
        NarrowVerdict verdict =
            judge_part(noise, output, output->spreads.items[k], &parts.items[k]);
        worst = verdict.mismatch.symptom || verdict.doubt ? verdict : worst;
    }
    arena_destroy(scratch);
    return worst;
}

bool narrow_noise_breaks_model(NarrowNoise *noise) {
    while (!noise->broken && add_twin_if_due(noise))
        continue;
    return noise->broken;
}
