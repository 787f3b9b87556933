// Running a subgraph on a path that may not be taken, or many times over.
#pragma once

#include "oracle/operators/control/values.h"

// The graph in an attribute, which must give as many outputs as the node does and `extra` more.
const Graph *call_subgraph(Call *call, const char *name, size_t extra);

void call_check_declared_type(Call *call, const ValueInfo *declared, ElementType element);

// As call_graph, and checks the tensors that go in and out against what the graph declares.
const Allowed **call_body(Call *call, const Graph *graph, const Allowed *const *inputs,
                          size_t input_count);

// For a graph that does not run. If it would be invalid, a runtime may find that out by shape
// inference, so a clean error is allowed.
void call_inspect_body(Call *call, const Graph *graph, const Allowed *const *inputs,
                       size_t input_count);

// As call_body, for a path that the nominal values do not take. NULL if any node fails there,
// which is then no failure of the evaluation.
const Allowed **call_body_tentatively(Call *call, const Graph *graph, const Allowed *const *inputs,
                                      size_t input_count);

// Sets an output whose type a subgraph has decided, and which the schema must therefore admit.
void call_return(Call *call, size_t index, const Allowed *value);

// The element type that a graph declares for an output that it never came to compute.
ElementType call_declared_type(Call *call, const ValueInfo *output);

// A few bytes of input can ask for any number of rounds, and each round keeps its memory. So a
// repetition has limits of its own, far below those of the evaluation.
typedef struct {
    size_t rounds, memory_at_start;
} Repetition;

Repetition repetition_begin(const Call *call);
void repetition_next(Call *call, Repetition *repetition); // gives up beyond the limits

// A scan output, from its value in each iteration. With no iteration its shape is in doubt.
const Allowed *call_scan_output(Call *call, AllowedList rounds, int64_t axis,
                                const ValueInfo *declared);

extern const Rule RULE_NO_ITERATIONS;
