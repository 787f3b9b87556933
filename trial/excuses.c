#include "trial/excuses.h"

#include "generator/inputs.h"
#include "minimizer/draft.h"
#include "oracle/plain.h"
#include "oracle/rounding.h"

static bool has_excuse(const Evaluation *evaluation, const Node *node) {
    FOR_EACH (name, node->outputs)
        if (**name && evaluation_value(evaluation, *name)->excuse)
            return true;
    return false;
}

// Other feeds may only lead round the branch in which a constant is at fault.
static bool runs_a_graph(const Model *model, const Node *node) {
    FOR_EACH (attribute, node->attributes)
        if (attribute->kind == ATTRIBUTE_GRAPH)
            return true;
    return model_function(model, node);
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

bool excuses_rest_on_feeds(Arena *arena, const Case *test_case, size_t set,
                           const Evaluation *evaluation) {
    const Model *model = &test_case->model;
    LIST(const Node *) excused = {0};
    FOR_EACH (node, model->graph.nodes) {
        if (has_excuse(evaluation, node) && runs_a_graph(model, node))
            return false;
        if (has_excuse(evaluation, node))
            LIST_PUSH(arena, excused, node);
    }
    if (!excused.count)
        return false;
    Feeds given = test_case->sets.items[set].inputs,
          others[] = {filled_with(arena, &model->graph, given, 1),
                      filled_with(arena, &model->graph, given, 0),
                      {0}};
    Error ignored;
    bool generated = generate_inputs(
        arena, &(InputOrder){.model = model, .variation = 1, .tame = true}, &others[2], &ignored);
    for (size_t i = 0; i < COUNT_OF(others) - !generated && excused.count; i++) {
        const Evaluation *other = evaluate_any(arena, evaluation->profile, model, others[i], false);
        for (size_t k = excused.count; k-- > 0;)
            if (evaluation_value(other, node_output(excused.items[k], 0))->kind != VALUE_OTHER &&
                !has_excuse(other, excused.items[k]))
                LIST_ERASE(excused, k);
    }
    return !excused.count;
}

size_t case_without_excused(Arena *arena, const Case *test_case, size_t set,
                            const Evaluation *evaluation, size_t spared, Case *rest) {
    Draft draft = draft_of(arena, test_case, set);
    Graph *graph = &draft.model.graph;
    Nodes all = graph->nodes, kept = {0};
    // What an excused node gives is fed or, where it cannot be, lost with all that follows from it.
    static const char FED, LOST;
    size_t excused = 0;
    NameMap fates = {.arena = arena};
    FOR_EACH (node, all) {
        Names reads = node_reads(arena, node);
        bool lost = false, follows = false;
        FOR_EACH (name, reads) {
            lost |= name_map_get(&fates, *name) == &LOST;
            follows |= evaluation_value(evaluation, *name)->unsteady;
        }
        // A node after one with an excuse may have its own only through that.
        bool own = !lost && has_excuse(evaluation, node) && !(follows && fates.count);
        excused += own;
        if (!lost && (!own || excused - 1 == spared)) {
            LIST_PUSH(arena, kept, *node);
            continue;
        }
        FOR_EACH (name, node->outputs) {
            const Allowed *value = evaluation_value(evaluation, *name);
            bool feeds = !lost && value->kind == VALUE_TENSOR && allowed_has_elements(value);
            if (**name && feeds)
                draft_add_leaf(&draft, *name, allowed_nominal(arena, value), false);
            if (**name)
                name_map_set(&fates, *name, feeds ? &FED : &LOST);
        }
    }
    graph->nodes = kept;
    for (size_t i = graph->outputs.count; i-- > 0;)
        if (name_map_get(&fates, graph->outputs.items[i].name))
            LIST_ERASE(graph->outputs, i);
    // The node before an excused one would otherwise be dropped for want of a reader.
    FOR_EACH (node, all) {
        Names reads =
            name_map_get(&fates, node_output(node, 0)) ? node_reads(arena, node) : (Names){0};
        FOR_EACH (each, kept) {
            const char *name = node_output(each, 0);
            if (names_contain(reads, name) && !node_is(each, "Constant") &&
                !value_infos_find(graph->outputs, name))
                LIST_PUSH(
                    arena, graph->outputs,
                    (ValueInfo){name, allowed_type(arena, evaluation_value(evaluation, name))});
        }
    }
    *rest = draft_finish(&draft);
    return excused;
}
