// How a reproducer calls a tool that rewrites models, and runs what that wrote.
#pragma once

#include "backends/engine.h"
#include "reports/bug_report.h"

// What the script says where the oracle could not run a rewritten model. Each evaluator has its own
// words for the reason.
#define SCRIPT_REWRITE_FAILS "the original runs, and the rewritten model does not"

// As the `source` of a ScriptRuntime. NULL if the backend's options name no tool.
const char *tool_source(Arena *arena, const BugReport *report, Options options);
