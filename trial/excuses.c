#include "trial/excuses.h"

#include "generator/inputs.h"
#include "minimizer/draft.h"
#include "model/schema.h"
#include "oracle/plain.h"
#include "oracle/rounding.h"

// A node may have its excuse only through one before it, so they go one at a time, up to so many.
enum { SINGLE_ROUNDS = 16, MOST_ROUNDS = 24 };

// A plain run tells only of the main graph, and does not follow open values to where they might be
// refused.
static void list_from_marks(Arena *arena, const Evaluation *evaluation, Visits *visits) {
    FOR_EACH (node, evaluation->model->graph.nodes) {
        Visit visit = {node, .outputs = NEW_ARRAY(arena, const Allowed *, node->outputs.count)};
        bool known = true;
        for (size_t i = 0; i < node->outputs.count; i++) {
            const Allowed *value = visit.outputs[i] =
                evaluation_value(evaluation, node->outputs.items[i]);
            visit.excused |= value->excuse || (value->opened && !value->opened->random);
            known &= value->kind != VALUE_OTHER || !*node->outputs.items[i];
        }
        if (known)
            LIST_PUSH(arena, *visits, visit);
    }
}

typedef struct {
    const Evaluation *evaluation;
    Visits visits;
} Survey;

static Survey survey_of(Arena *arena, const Profile *profile, const Model *model, Feeds feeds) {
    Survey survey = {evaluate_any(arena, profile, model, feeds, false)};
    if (survey.evaluation->plain || survey.evaluation->exhausted) {
        list_from_marks(arena, survey.evaluation, &survey.visits);
        return survey;
    }
    Evaluation *noting = evaluation_create(arena, profile, model);
    noting->visits = &survey.visits;
    evaluation_run(noting, feeds);
    noting->visits = NULL;
    return survey;
}

// A runtime loads the defaults of inputs that have one, so those are not fed.
static Feeds filled_with(Arena *arena, const Graph *graph, Feeds feeds, Number number) {
    NameMap required = value_infos_index(arena, graph_required_inputs(arena, graph));
    Feeds filled = {0};
    FOR_EACH (feed, feeds) {
        if (!name_map_get(&required, feed->name))
            continue;
        const Tensor *given = feed->value.tensor;
        Tensor *tensor = given && type_set_has(REAL_TYPES, given->type)
                             ? tensor_create(arena, given->type, &given->shape)
                             : NULL;
        for (size_t i = 0; tensor && i < tensor->count; i++) {
            if (tensor->type == TYPE_STRING)
                tensor_texts(tensor)[i] = bytes_of_string(number != 0 ? "1" : "0");
            else
                tensor_set(tensor, i, round_to_type(tensor->type, number));
        }
        LIST_PUSH(arena, filled,
                  (NamedValue){feed->name, tensor ? value_of_tensor(tensor) : feed->value});
    }
    return filled;
}

static bool ran_without_excuse(Visits visits, const Node *node) {
    bool ran = false;
    FOR_EACH (visit, visits) {
        if (visit->node == node && visit->excused)
            return false;
        ran |= visit->node == node;
    }
    return ran;
}

// One for each node, of the first time that it had an excuse.
static Visits excused_among(Arena *arena, Visits visits) {
    Visits excused = {0};
    NameMap seen = {.arena = arena};
    FOR_EACH (visit, visits) {
        const char *key = visit->excused ? arena_format(arena, "%p", (void *)visit->node) : NULL;
        if (key && !name_map_get(&seen, key)) {
            name_map_add(&seen, key);
            LIST_PUSH(arena, excused, *visit);
        }
    }
    return excused;
}

bool excuses_rest_on_feeds(Arena *arena, const Profile *profile, const Case *test_case,
                           size_t set) {
    const Model *model = &test_case->model;
    Feeds given = test_case->sets.items[set].inputs,
          others[] = {filled_with(arena, &model->graph, given, 1),
                      filled_with(arena, &model->graph, given, 0),
                      {0}};
    Visits excused = excused_among(arena, survey_of(arena, profile, model, given).visits);
    if (!excused.count)
        return false;
    Error ignored;
    bool generated = generate_inputs(
        arena, &(InputOrder){.model = model, .variation = 1, .tame = true}, &others[2], &ignored);
    for (size_t i = 0; i < COUNT_OF(others) - !generated && excused.count; i++) {
        Visits visits = survey_of(arena, profile, model, others[i]).visits;
        for (size_t k = excused.count; k-- > 0;)
            if (ran_without_excuse(visits, excused.items[k].node))
                LIST_ERASE(excused, k);
    }
    return !excused.count;
}

static const Visit *visit_of(Visits doomed, const Node *node) {
    FOR_EACH (visit, doomed)
        if (visit->node == node)
            return visit;
    return NULL;
}

static bool can_be_given(const Allowed *value) {
    return value->kind == VALUE_TENSOR && allowed_has_elements(value);
}

// Inside a body, a result becomes a Constant. False if the node gives what no Constant can.
static bool add_constants(Arena *arena, const Visit *visit, int opset, Nodes *nodes) {
    Names outputs = visit->node->outputs;
    for (size_t i = 0; i < outputs.count; i++)
        if (*outputs.items[i] && !can_be_given(visit->outputs[i]))
            return false;
    for (size_t i = 0; i < outputs.count; i++) {
        if (!*outputs.items[i])
            continue;
        Node constant = {"Constant", .schema = schema_find("Constant", opset),
                         .outputs = {&outputs.items[i], 1}};
        node_set_attribute(arena, &constant,
                           (Attribute){"value", ATTRIBUTE_TENSOR,
                                       .tensor = allowed_nominal(arena, visit->outputs[i]).tensor});
        LIST_PUSH(arena, *nodes, constant);
    }
    return true;
}

static Nodes body_without(Arena *arena, Nodes nodes, Visits doomed, int opset);

static Node node_without(Arena *arena, const Node *node, Visits doomed, int opset) {
    Node copy = *node;
    LIST_DETACH(arena, copy.attributes);
    FOR_EACH (attribute, copy.attributes) {
        if (attribute->kind != ATTRIBUTE_GRAPH || attribute->reference)
            continue;
        Graph *body = CLONE(arena, attribute->graph);
        body->nodes = body_without(arena, body->nodes, doomed, opset);
        attribute->graph = body;
    }
    return copy;
}

static Nodes body_without(Arena *arena, Nodes nodes, Visits doomed, int opset) {
    Nodes kept = {0};
    FOR_EACH (node, nodes) {
        const Visit *visit = visit_of(doomed, node);
        if (!visit || !add_constants(arena, visit, opset, &kept))
            LIST_PUSH(arena, kept, node_without(arena, node, doomed, opset));
    }
    return kept;
}

// What a removed node read is returned, or it would be dropped for want of a reader.
static void return_operands(Draft *draft, const Evaluation *evaluation, const NameMap *orphans) {
    Graph *graph = &draft->model.graph;
    NameMap returned = value_infos_index(draft->arena, graph->outputs);
    FOR_EACH (node, graph->nodes) {
        const char *name = node_output(node, 0);
        const Allowed *value = evaluation_value(evaluation, name);
        if (name_map_get(orphans, name) && !node_is(node, "Constant") &&
            !name_map_get(&returned, name) && value->kind != VALUE_OTHER)
            LIST_PUSH(draft->arena, graph->outputs,
                      (ValueInfo){name, allowed_type(draft->arena, value)});
    }
}

// In the main graph a result is fed or, where it cannot be, lost with all that follows from it.
static Case case_without(Arena *arena, const Case *test_case, size_t set,
                         const Evaluation *evaluation, Visits doomed) {
    static const char FED, LOST;
    Draft draft = draft_of(arena, test_case, set);
    Graph *graph = &draft.model.graph;
    int opset = opsets_default_version(draft.model.opsets);
    NameMap fates = {.arena = arena}, orphans = {.arena = arena};
    graph->nodes.count = 0;
    FOR_EACH (node, test_case->model.graph.nodes) {
        Names reads = node_reads(arena, node);
        bool lost = false;
        FOR_EACH (name, reads)
            lost |= name_map_get(&fates, *name) == &LOST;
        if (!lost && !visit_of(doomed, node)) {
            LIST_PUSH(arena, graph->nodes, node_without(arena, node, doomed, opset));
            continue;
        }
        FOR_EACH (name, reads)
            name_map_add(&orphans, *name);
        FOR_EACH (name, node->outputs) {
            const Allowed *value = evaluation_value(evaluation, *name);
            if (**name && !lost && can_be_given(value))
                draft_add_leaf(&draft, *name, allowed_nominal(arena, value), false);
            if (**name)
                name_map_set(&fates, *name, !lost && can_be_given(value) ? &FED : &LOST);
        }
    }
    LIST_DETACH(arena, draft.model.functions);
    FOR_EACH (function, draft.model.functions)
        function->body.nodes = body_without(arena, function->body.nodes, doomed, opset);
    for (size_t i = graph->outputs.count; i-- > 0;)
        if (name_map_get(&fates, graph->outputs.items[i].name))
            LIST_ERASE(graph->outputs, i);
    return_operands(&draft, evaluation, &orphans);
    return draft_finish(&draft);
}

bool case_without_excused(Arena *arena, const Profile *profile, const Case *test_case, size_t set,
                          const char *spared, Case *rest, Names *removed) {
    const Case *left = test_case;
    for (int round = 0; round < MOST_ROUNDS; round++, set = 0) {
        Survey survey = survey_of(arena, profile, &left->model, left->sets.items[set].inputs);
        Visits excused = excused_among(arena, survey.visits), doomed = {0};
        bool singly = round < SINGLE_ROUNDS && !survey.evaluation->plain;
        FOR_EACH (visit, excused) {
            const char *name = node_output(visit->node, 0);
            if (string_equal(name, spared) || (singly && doomed.count))
                continue;
            LIST_PUSH(arena, doomed, *visit);
            names_add_once(arena, removed, name);
        }
        if (!doomed.count)
            break;
        Case smaller = case_without(arena, left, set, survey.evaluation, doomed);
        left = CLONE(arena, &smaller);
    }
    *rest = *left;
    return left != test_case && rest->model.graph.nodes.count;
}
