// How a reproducer calls a tool that rewrites models, and runs what that wrote.
#pragma once

#include "backends/engine.h"
#include "reports/bug_report.h"

// As the `source` of a ScriptRuntime. NULL if the backend's options name no tool.
const char *tool_source(Arena *arena, const BugReport *report, Options options);
