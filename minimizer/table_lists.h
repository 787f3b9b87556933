// Edits of the parallel lists in a node of ai.onnx.ml. The node is a draft's own, and is valid.
#pragma once

#include "model/attribute_lists.h"

// The entries from `from` up to `to`.
typedef struct {
    size_t from, to;
} Stretch;

static inline bool stretch_has(Stretch stretch, size_t index) {
    return index >= stretch.from && index < stretch.to;
}

// The first list whose name matches one of the globs, which are parted by spaces. It may be empty.
Tensor node_list(const Node *node, const char *globs);

// Each list that matches, and is as long as `kept`, keeps the entries that are marked there.
void lists_keep(Arena *arena, Node *node, const char *globs, const bool *kept, size_t count);
// Each list that matches is seen as [any, extent, inner], and loses a stretch of its middle axis.
// One whose length does not fit that is spared.
void lists_cut(Arena *arena, Node *node, const char *globs, size_t extent, size_t inner,
               Stretch gone);
Tensor *elements_cut(Arena *arena, const Tensor *old, size_t extent, size_t inner, Stretch gone);
// The list's own copy, to be changed. NULL if the node has no such list of integers.
int64_t *list_to_change(Arena *arena, Node *node, const char *globs);
// The entries of the list name things of which a stretch is gone. Those that name one become 0.
void list_close_gap(Arena *arena, Node *node, const char *globs, Stretch gone);
// The tensors of a float type among the attributes become float32, and lists where they can.
void lists_to_float32(Arena *arena, Node *node, ElementType from);
// Each list that matches gets a copy of its first entries at its end. It must have so many.
void lists_extend(Arena *arena, Node *node, const char *globs, size_t count);
// Puts a list of int64, float32 or strings in the place of the one that matches the glob.
void list_replace(Node *node, const char *glob, const char *name, const Tensor *list);

bool elements_are_same(const Tensor *a, size_t i, const Tensor *b, size_t k); // bit for bit
