// How a reproducer for onnxruntime gets the execution provider that `ep` names.
#pragma once

#include "backends/engine.h"

typedef struct {
    const char *setup;  // lines that run once
    const char *choice; // lines of `load`, that add to its `options` and define `providers`
} ScriptProvider;

// `version` is that of the backend, and may be NULL.
ScriptProvider script_provider(Arena *arena, Options options, const char *version);

// Whether the script loads a library by a path that the options give.
bool script_names_plugin(Options options);
