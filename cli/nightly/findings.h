// Findings as a table and as JSON.
#pragma once

#include "cli/command.h"
#include "triage/finding.h"

// Ends with the command that replays one of them.
void print_findings(Invocation *invocation, Findings findings, const char *store);
json_t *findings_json(Findings findings);

// "DequantizeLinear Reshape"
const char *describe_ops(Arena *arena, Names ops);
