#include "guidance/mutation.h"

#include "generator/pieces.h"

enum { PIECES_IN_A_GENERATION = 1500 };

void mutation_begin(Mutation *mutation, Aim *aim) {
    *mutation = (Mutation){aim, {arena_create(UNLIMITED), arena_create(UNLIMITED)}};
    mutation->seen.arena = mutation->arenas[1];
}

void mutation_end(Mutation *mutation) {
    arena_destroy(mutation->arenas[0]);
    arena_destroy(mutation->arenas[1]);
}

void mutation_add(Mutation *mutation, Arena *scratch, const Graph *graph,
                  const Evaluation *evaluation) {
    Motifs *recent = mutation->aim->recent;
    if (recent[1].count >= PIECES_IN_A_GENERATION) {
        Arena *freed = mutation->arenas[0];
        arena_reset(freed);
        mutation->arenas[0] = mutation->arenas[1];
        mutation->arenas[1] = freed;
        mutation->seen = (NameMap){.arena = freed};
        recent[0] = recent[1];
        recent[1] = (Motifs){0};
    }
    motifs_cut_from(mutation->arenas[1], scratch, graph, evaluation, CUT_AT_OUTPUTS,
                    &mutation->seen, &recent[1]);
}
