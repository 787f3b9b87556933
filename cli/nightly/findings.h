// Findings as a table and as JSON.
#pragma once

#include "cli/command.h"
#include "triage/archive.h"

// Ends with the command that replays one of them.
void print_findings(Invocation *invocation, Findings findings, const char *store);
// Sets the keys `regressed` and `fixed` to how many of the findings are so.
void answer_changes(Invocation *invocation, Findings findings);
// "DequantizeLinear Reshape"
const char *describe_ops(Arena *arena, Names ops);
// The findings that a replay left in their state, since it could not tell.
void report_unchecked(Invocation *invocation, Names lines);
