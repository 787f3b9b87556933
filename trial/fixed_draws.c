#include "trial/fixed_draws.h"

#include "minimizer/draft.h"
#include "oracle/plain.h"

bool case_fix_draws(Arena *arena, const Case *test_case, size_t set, const Evaluation *evaluation,
                    Case *fixed) {
    Draft draft = draft_of(arena, test_case, set);
    Nodes all = draft.model.graph.nodes, kept = {0};
    FOR_EACH (node, all) {
        const Allowed *drawn = evaluation_value(evaluation, node_output(node, 0));
        if (node_draws(node) && allowed_has_elements(drawn))
            draft_add_leaf(&draft, node_output(node, 0), allowed_nominal(arena, drawn), false);
        else
            LIST_PUSH(arena, kept, *node);
    }
    draft.model.graph.nodes = kept;
    *fixed = (Case){draft.model};
    LIST_PUSH(arena, fixed->sets, (DataSet){draft.feeds});
    return kept.count < all.count;
}
