#include "trial/first_difference.h"

#include "model/schedule.h"
#include "oracle/bulk/numbers.h"
#include "oracle/plain.h"
#include "oracle/spread.h"
#include "trial/observation.h"

#include <xxhash.h>

// Each element is added to one of so many sums, with a sign that depends on its place. Distances
// between such sketches are near those between the tensors, and no element is left out.
typedef struct {
    size_t count;
    uint64_t specials; // a hash of what is not an ordinary number, and of where it is
    double sums[BLOCK / 2];
} Sketch;

// Masks hold numbers that stand for infinity, and would swallow all that is added to them.
#define ORDINARY 1e30

static const Sketch *sketch_of(Arena *arena, const Tensor *tensor) {
    Sketch *sketch = NEW(arena, Sketch);
    double numbers[COUNT_OF(sketch->sums)];
    sketch->count = tensor->count;
    for (size_t i = 0; tensor->type == TYPE_STRING && i < tensor->count; i++)
        sketch->specials = XXH3_64bits_withSeed(tensor_texts(tensor)[i].data,
                                                tensor_texts(tensor)[i].size, sketch->specials);
    if (tensor->type == TYPE_STRING || type_set_has(COMPLEX_TYPES, tensor->type))
        return sketch;
    double ordinary = tensor->type == TYPE_FLOAT16 ? 60000 : ORDINARY;
    for (size_t start = 0; start < tensor->count; start += COUNT_OF(numbers)) {
        size_t count = LESSER(tensor->count - start, COUNT_OF(numbers));
        uint64_t signs = XXH3_64bits(&start, sizeof start);
        numbers_load(tensor, start, count, numbers);
        for (size_t i = 0; i < count; i++) {
            if (fabs(numbers[i]) < ordinary)
                sketch->sums[i] += signs >> i % 64 & 1 ? numbers[i] : -numbers[i];
            else
                sketch->specials += (signs + i) * (isnan(numbers[i]) ? 1 : numbers[i] < 0 ? 3 : 5);
        }
    }
    return sketch;
}

// Without a second sketch, this is the length of the first.
static double distance_between(const Sketch *a, const Sketch *b) {
    double squares = 0;
    for (size_t i = 0; i < COUNT_OF(a->sums); i++)
        squares += pow(a->sums[i] - (b ? b->sums[i] : 0), 2);
    return sqrt(squares);
}

// Each maps names to Sketches.
typedef struct {
    NameMap observed, exact, twin;
} Survey;

static void note_value(void *sketches, const char *name, const Allowed *value) {
    NameMap *map = sketches;
    if (value->concrete && !value->opened)
        name_map_set(map, name, sketch_of(map->arena, value->concrete));
}

static bool survey_model(const Comparison *comparison, Trial *trial, bool noisy, Survey *survey,
                         Error *error) {
    Arena *arena = trial->arena, *scratch = arena_create(UNLIMITED);
    const Profile *profile = comparison->target->profile;
    const Case *test_case = trial->test_case;
    *survey = (Survey){{.arena = arena}, {.arena = arena}, {.arena = arena}};
    for (int twin = 0; noisy && twin < 2; twin++)
        evaluate_plainly(scratch, profile, &test_case->model,
                         test_case->sets.items[comparison->set].inputs,
                         (Manner){.loudness = twin,
                                  .least_bulk = USUAL_LEAST_BULK,
                                  .visit = note_value,
                                  .context = twin ? &survey->twin : &survey->exact});
    arena_destroy(scratch);
    Observation observation =
        observation_begin(arena, comparison->target, test_case, comparison->set,
                          trial_evaluation(trial, profile, comparison->set));
    bool more = true, ran = true;
    while ((ran = observation_next(&observation, &more, error)) && more) {
        for (size_t i = observation.from; i < observation.to; i++) {
            FOR_EACH (name, observation.excerpts.nodes.items[i].outputs) {
                const Value *value = name_map_get(&observation.excerpts.values, *name);
                if (value && value->tensor)
                    name_map_set(&survey->observed, *name, sketch_of(arena, value->tensor));
            }
        }
    }
    observation_end(&observation);
    return ran;
}

static double noise_at(const Survey *survey, const char *name) {
    const Sketch *exact = name_map_get(&survey->exact, name),
                 *twin = name_map_get(&survey->twin, name);
    return exact && twin && exact->count == twin->count ? distance_between(exact, twin) : NAN;
}

typedef enum { UNMATCHED, SAME, DIFFERENT } Match;

static Match match_values(const Comparison *comparison, const Survey surveys[2], const char *name,
                          const char *other) {
    const Sketch *a = name_map_get(&surveys[0].observed, name),
                 *b = other ? name_map_get(&surveys[1].observed, other) : NULL;
    if (!a || !b)
        return UNMATCHED;
    if (a->count != b->count || a->specials != b->specials)
        return DIFFERENT;
    double own = noise_at(&surveys[0], name), others = noise_at(&surveys[1], other),
           size = distance_between(a, NULL);
    double noise = isnan(own + others) ? fmax(own, others) : hypot(own, others);
    Allowance tolerance =
        isnan(noise) ? comparison->target->profile->tolerance : comparison->accepted;
    // One twin of a few elements may by chance have no noise at all.
    double bar = fmax(MEAN_THRESHOLD * fmax(noise, FLT_EPSILON * size),
                      tolerance.relative * size + tolerance.absolute * sqrt((double)a->count));
    return distance_between(a, b) > bar ? DIFFERENT : SAME;
}

// What a node of the first model reads, under the second's names. Constants match any constant.
static const char *signature_of(Arena *arena, const Node *node, const NameMap *constants,
                                const NameMap *names) {
    Buffer text = {.arena = arena};
    buffer_format(&text, "%s", node->op);
    FOR_EACH (input, node->inputs) {
        const char *renamed = names ? name_map_get(names, *input) : NULL;
        buffer_format(&text, "\n%s",
                      name_map_get(constants, *input) ? ""
                      : renamed                       ? renamed
                                                      : *input);
    }
    return buffer_text(&text);
}

// Values pair by name. One that was renamed pairs with the next like node on the same operands.
static NameMap pair_names(Arena *arena, const Graph *first, const Graph *second) {
    NameMap names = {.arena = arena}, defined = {.arena = arena}, alike = {.arena = arena};
    NameMap constants[] = {graph_constant_names(arena, first), graph_constant_names(arena, second)};
    ValueInfos inputs[] = {graph_required_inputs(arena, first),
                           graph_required_inputs(arena, second)};
    NameMap taken = value_infos_index(arena, inputs[1]);
    for (size_t i = 0; inputs[0].count == inputs[1].count && i < inputs[0].count; i++)
        if (!name_map_get(&taken, inputs[0].items[i].name))
            name_map_set(&names, inputs[0].items[i].name, inputs[1].items[i].name);
    FOR_EACH (node, second->nodes) {
        FOR_EACH (name, node->outputs)
            name_map_add(&defined, *name);
        const char *signature = signature_of(arena, node, &constants[1], NULL);
        Nodes *nodes = name_map_get(&alike, signature);
        name_map_set(&alike, signature, nodes = nodes ? nodes : NEW(arena, Nodes));
        LIST_PUSH(arena, *nodes, *node);
    }
    FOR_EACH (node, first->nodes) {
        Nodes *nodes = name_map_get(&alike, signature_of(arena, node, &constants[0], &names));
        const Node *like = NULL;
        if (nodes && nodes->count && !name_map_get(&constants[0], node_output(node, 0))) {
            like = nodes->items++;
            nodes->count--;
        }
        for (size_t i = 0; i < node->outputs.count; i++) {
            const char *name = node->outputs.items[i];
            name_map_set(&names, name,
                         name_map_get(&defined, name) ? name
                         : like                       ? node_output(like, i)
                                                      : NULL);
        }
    }
    return names;
}

bool find_first_difference(Comparison *comparison, const bool noisy[2], Error *error) {
    Arena *arena = comparison->first->arena;
    const Graph *graph = &comparison->first->test_case->model.graph;
    NameMap suspects = {.arena = arena}, outputs = {.arena = arena};
    FOR_EACH (output, comparison->outputs) {
        if (output->differs && !suspects.count)
            comparison->first_difference = output->name;
        if (output->differs) {
            name_map_add(&suspects, output->name);
            name_map_add(&outputs, output->name);
        }
    }
    Survey surveys[2];
    if (!survey_model(comparison, comparison->first, noisy[0], &surveys[0], error) ||
        !survey_model(comparison, comparison->second, noisy[1], &surveys[1], error))
        return false;
    NameMap names = pair_names(arena, graph, &comparison->second->test_case->model.graph);
    // An optimizer may give a name another meaning. That difference ends at the next value that is
    // the same, so the search goes back from the outputs and stops at those.
    Nodes nodes = graph_constants_last(arena, graph);
    for (size_t i = nodes.count; i-- > 0;) {
        bool leads_on = false;
        FOR_EACH (name, nodes.items[i].outputs) {
            if (!name_map_get(&suspects, *name))
                continue;
            Match match = match_values(comparison, surveys, *name, name_map_get(&names, *name));
            leads_on |= match != SAME || name_map_get(&outputs, *name);
            if (match == DIFFERENT)
                comparison->first_difference = *name;
        }
        Names reads = leads_on ? node_reads(arena, &nodes.items[i]) : (Names){0};
        FOR_EACH (name, reads)
            name_map_add(&suspects, *name);
    }
    return true;
}
