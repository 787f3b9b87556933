// The values that a run gives to the inputs of a graph.
#pragma once

#include "model/graph.h"

typedef struct {
    const char *name;
    Value value;
} NamedValue;

typedef LIST(NamedValue) Feeds;

const Value *feeds_find(Feeds feeds, const char *name);
NameMap feeds_index(Arena *arena, Feeds feeds); // of their Values

// The graph's inputs that no initializer stands in for.
ValueInfos graph_required_inputs(Arena *arena, const Graph *graph);
