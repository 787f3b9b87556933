// Motifs that are cut from a user's own models, so that they are bent and spliced like any other.
#pragma once

#include "generator/motif.h"
#include "model/case.h"
#include "oracle/interpreter.h"
#include "oracle/profile.h"
#include "support/name_map.h"

typedef enum { CUT_EVERYWHERE, CUT_AT_OUTPUTS } Cuts;

// Adds a motif for each different piece: a node with some of the nodes that lead to it. `scratch`
// may be freed afterwards, with the graph. `seen` holds the pieces of earlier models.
void motifs_cut_from(Arena *arena, Arena *scratch, const Graph *graph, const Evaluation *evaluation,
                     Cuts cuts, NameMap *seen, Motifs *motifs);
