// Mutates the cases that reached new code, as graphs: pieces of them are bent and spliced into new
// cases, like motifs.
#pragma once

#include "generator/generator.h"

typedef struct {
    Aim *aim;
    Arena *arenas[2]; // of the aim's recent motifs
    NameMap seen;
} Mutation;

void mutation_begin(Mutation *mutation, Aim *aim);
void mutation_end(Mutation *mutation);

// The pieces of the oldest cases make way.
void mutation_add(Mutation *mutation, Arena *scratch, const Graph *graph,
                  const Evaluation *evaluation);
