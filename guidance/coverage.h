// What a run has reached: operators, and the passes and rules that changed a graph.
#pragma once

#include "guidance/gaps.h"
#include "model/schema.h"
#include "trial/trial.h"

typedef struct {
    uint64_t nodes[MAX_OPERATORS]; // that were run, by op_index
    Names offered, fired;          // passes and rules
    Gaps gaps;
} Coverage;

void coverage_note_target(Arena *arena, Coverage *coverage, const Target *target);
// Rules are never logged. If `probes_rules`, those not yet seen are switched off, to see whether
// that changes the optimized graph.
MUST_CHECK bool coverage_note_passes(Arena *arena, Coverage *coverage, Trial *trial,
                                     const Outcome *outcome, bool probes_rules, Error *error);
// Firing is only sampled, but what has been blamed has surely fired.
void coverage_note_culprit(Arena *arena, Coverage *coverage, const Target *target,
                           const char *culprit);
void coverage_add(Arena *arena, Coverage *total, const Coverage *part);
// {"operators": {NAME: nodes}, "passes": {NAME: fired}, "gaps": [...]}
json_t *coverage_json(const Coverage *coverage);
