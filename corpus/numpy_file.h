// Inputs in NumPy's .npy and .npz files.
#pragma once

#include "model/case.h"

// NumPy has no name for bfloat16 and the other narrow types, and saves them as raw bytes. Those
// are taken to be of the `declared` type.
MUST_CHECK bool npy_parse(Arena *arena, Bytes bytes, ElementType declared, const Tensor **tensor,
                          Error *error);

// `argument` is NAME=FILE for one input, in a .npy or .pb file, or the path of an .npz file whose
// arrays are named after the graph's inputs. A feed of the same name is replaced.
MUST_CHECK bool feeds_read(Arena *arena, const Graph *graph, const char *argument, Feeds *feeds,
                           Error *error);
