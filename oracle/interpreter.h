// The reference interpreter. It gives each value of a graph the set of results that are allowed.
#pragma once

#include "model/case.h"
#include "oracle/evaluation.h"

// Runs a whole model, whose feeds have been checked.
Evaluation *evaluate(Arena *arena, const Profile *profile, const Model *model, Feeds feeds);
void evaluation_run(Evaluation *evaluation, Feeds feeds);
void evaluation_feed(Evaluation *evaluation, Feeds feeds);

// Any value of the main graph, after a run.
const Allowed *evaluation_value(const Evaluation *evaluation, const char *name);

// Runs one node on values in the scope, and adds its outputs there.
NodeStatus evaluate_node(Evaluation *evaluation, Scope *scope, const Node *node);

// Runs a graph in a scope that already holds its inputs.
void evaluate_graph(Evaluation *evaluation, Scope *scope, const Graph *graph);

// Runs a subgraph, which sees the node's scope, and gives one value for each of its outputs.
const Allowed **call_graph(struct Call *call, const Graph *graph, const Allowed *const *inputs,
                           size_t input_count);
