#include "oracle/plain.h"

#include "model/schedule.h"
#include "oracle/bulk/numbers.h"
#include "oracle/holdings.h"
#include "support/clock.h"

// Each block takes its draws from a random place in one table, which is far quicker than drawing.
enum { DRAWS = 4096 };

#define PLAIN_WORK (SIZE_MAX / 2)

// Allowed sets take a fraction of a second up to these.
enum { QUICK_BYTES = 64 << 20, QUICK_WORK = 40000000 };

static Evaluation *begin(Arena *arena, const Profile *profile, const Model *model, Plain *plain) {
    Evaluation *evaluation =
        evaluation_create(arena, plain->manner.careless ? profile : profile->careful, model);
    evaluation->plain = plain;
    evaluation->work_left = PLAIN_WORK;
    evaluation_limit(evaluation, profile->budget);
    // A run without bulk kernels takes one draw at a time, and is too short to pay for a long
    // table.
    bool bulky = plain->manner.least_bulk != SIZE_MAX;
    if (plain->manner.loudness > 0)
        plain_prepare_draws(arena, plain, bulky ? DRAWS : BLOCK / 2, bulky ? BLOCK : 0);
    return evaluation;
}

static void run_nodes(Evaluation *evaluation, const Graph *graph, Holdings *holdings) {
    Arena *arena = evaluation->arena, *scratch = arena_create(UNLIMITED);
    const Manner *manner = &evaluation->plain->manner;
    NameMap *values = &evaluation->scope.values;
    size_t budget = evaluation->bytes_left;
    Nodes nodes = graph_constants_last(arena, graph);
    const Names *endings =
        nodes_endings(arena, nodes, manner->visit ? (ValueInfos){0} : graph->outputs);
    evaluation->arena = scratch;
    for (size_t i = 0; i < nodes.count; i++) {
        const Node *node = &nodes.items[i];
        evaluation->bytes_left = budget - LESSER(budget, holdings_bytes(holdings));
        evaluate_node(evaluation, &evaluation->scope, node);
        FOR_EACH (name, node->outputs) {
            if (!**name)
                continue;
            const Allowed *kept = holdings_keep(holdings, name_map_get(values, *name));
            name_map_set(values, *name, kept);
            if (node_draws(node))
                holdings_release(holdings, (Allowed *)kept, true);
            if (manner->visit)
                manner->visit(manner->context, *name, kept);
        }
        holdings_sweep(holdings);
        FOR_EACH (name, endings[i])
            holdings_release(holdings, name_map_get(values, *name), false);
        arena_reset(scratch);
    }
    evaluation->arena = arena;
    arena_destroy(scratch);
}

Evaluation *evaluate_plainly(Arena *arena, const Profile *profile, const Model *model, Feeds feeds,
                             Manner manner) {
    Plain plain = {.manner = manner, .holdings = holdings_create(arena, manner.keeps_all)};
    Evaluation *evaluation = begin(arena, profile, model, CLONE(arena, &plain));
    evaluation_feed(evaluation, feeds);
    evaluate_graph(evaluation, &evaluation->scope,
                   &(Graph){.initializers = model->graph.initializers});
    run_nodes(evaluation, &model->graph, plain.holdings);
    FOR_EACH (output, model->graph.outputs) {
        const Allowed *value = evaluation_value(evaluation, output->name);
        holdings_release(plain.holdings, (Allowed *)value, true);
        LIST_PUSH(arena, evaluation->outputs, value);
    }
    holdings_destroy(plain.holdings);
    evaluation->profile = profile;
    return evaluation;
}

double plain_work(const Evaluation *evaluation) {
    return (double)(PLAIN_WORK - evaluation->work_left);
}

Evaluation *evaluate_any(Arena *arena, const Profile *profile, const Model *model, Feeds feeds,
                         bool keeps_all) {
    ArenaMark mark = arena_mark(arena);
    if (!case_is_large(model, feeds)) {
        Evaluation *evaluation = evaluation_create(arena, profile, model);
        evaluation->work_left = QUICK_WORK;
        evaluation->bytes_left = LESSER(profile->budget.bytes, QUICK_BYTES);
        evaluation_run(evaluation, feeds);
        if (!evaluation->exhausted || evaluation->past_limit)
            return evaluation;
        arena_rewind(arena, mark);
    }
    return evaluate_plainly(arena, profile, model, feeds,
                            (Manner){.least_bulk = USUAL_LEAST_BULK, .keeps_all = keeps_all});
}

bool screen_node(Arena *scratch, const Profile *profile, const Model *model, const Node *node,
                 Screening *screening) {
    Plain plain = {.manner.least_bulk = USUAL_LEAST_BULK,
                   .screening = screening,
                   .holdings = holdings_create(scratch, true)};
    Evaluation *evaluation = begin(scratch, profile, model, &plain);
    Names reads = node_reads(scratch, node);
    bool known = true;
    FOR_EACH (name, reads) {
        const Value *value = name_map_get(screening->values, *name);
        // An empty container does not tell the type of its elements.
        known = known && value && (value->tensor || value->items.count);
        if (known)
            name_map_set(&evaluation->scope.values, *name,
                         allowed_from_value(scratch, evaluation->profile, value, NULL));
    }
    FOR_EACH (name, node->outputs)
        known = known && (!**name || name_map_get(screening->values, *name));
    known = known && evaluate_node(evaluation, &evaluation->scope, node) == NODE_DONE;
    holdings_destroy(plain.holdings);
    return known;
}
