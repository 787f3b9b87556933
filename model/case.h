// A case: a model with one or more sets of inputs, and perhaps the outputs expected of each.
#pragma once

#include "model/feeds.h"

typedef struct DataSet {
    Feeds inputs;
    Values outputs; // none, or one for each output of the graph
} DataSet;

typedef LIST(Bytes) Messages;

typedef struct {
    Model model;
    LIST(DataSet) sets;
    Messages earlier; // requests of the worker protocol that a fresh process must serve first
} Case;

// Checks that every feed is an input of the declared type and shape, and that none is missing.
MUST_CHECK bool feeds_check(Arena *arena, const Graph *graph, Feeds feeds, Error *error);

// The inputs of the model's first run, as far as they still fit it, and otherwise those of `own`.
// False if it has none, or if none of them is left.
bool first_run_feeds(Arena *arena, const Model *model, Feeds own, Feeds *feeds);

// The elements of the weights and the inputs together.
size_t case_elements(const Model *model, Feeds feeds);
// Whether they are too many for allowed sets to be quick.
bool case_is_large(const Model *model, Feeds feeds);

// The model with the inputs in its metadata, so that one file is a whole case.
Bytes case_serialize(Arena *arena, const Case *test_case);

// Moves the inputs that the model's metadata holds, if any, into the case's sets.
MUST_CHECK bool case_extract_inputs(Arena *arena, Case *test_case, Error *error);
MUST_CHECK bool case_parse(Arena *arena, Bytes bytes, Case *test_case, Error *error);
