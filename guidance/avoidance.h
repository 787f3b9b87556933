// Keeps the generator from nodes that are known to fail alone. A node is refused the more often,
// the surer and the dearer its failure is, so a bug that needs a rare value hides no others.
#pragma once

#include "generator/generator.h"
#include "triage/ledger.h"

typedef struct Avoidance Avoidance;

Avoidance *avoidance_attach(Arena *arena, Aim *aim);
void avoidance_note_hit(Avoidance *avoidance, const Likeness *likeness);
