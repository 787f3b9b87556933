// A node of ai.onnx.ml as the minimizer sees it, and the edits that it may make.
#pragma once

#include "minimizer/draft.h"
#include "minimizer/pruning.h"
#include "model/node_attributes.h"
#include "support/checked.h"

// A node of a draft that is about to lose, or change, a stretch of something.
typedef struct {
    Draft *draft;
    Arena *arena;
    Node *node;
    size_t width;     // of its input
    size_t attribute; // the one in hand, for an edit that goes through them in turn
} Table;

// One way to shrink a node. `count` tells of how many things it can take a stretch.
typedef struct {
    size_t (*count)(const Table *table);
    void (*change)(const Table *table, Stretch stretch);
    bool leaves_one;
} Edit;

// Each ends with an empty row. The last are made to one attribute at a time.
extern const Edit TABLE_CUTS[], TABLE_REWRITES[], TABLE_LIST_REWRITES[];

#define KEYS "keys_* values_* cats_* classes_strings *_vocabulary"
#define VOTES "class_* target_*"

void table_add_to_int(const Table *table, const char *name, int64_t added);
size_t table_count_nodes(const Table *table);
size_t table_count_votes(const Table *table);
size_t table_count_keys(const Table *table);
size_t table_count_vectors(const Table *table);
size_t table_count_classes(const Table *table);
// NULL if the input is computed, which is left to the passes that cut nodes.
const Tensor **table_leaf_read(const Table *table);
