// Cases on disk: folders in the layout of an ONNX backend test, bare model files, and archives.
#pragma once

#include "model/case.h"

// A bare file takes its inputs from its own metadata, else from the data sets beside it. With
// neither, the case has no sets.
MUST_CHECK bool case_read(Arena *arena, const char *path, Case *test_case, Error *error);
MUST_CHECK bool case_read_model(Arena *arena, const char *path, Model *model, Error *error);

#define CASE_MODEL_FILE "model.onnx"
#define CASE_SET_PREFIX "test_data_set_"
MUST_CHECK bool case_list_sets(Arena *arena, const char *folder, Names *sets, Error *error);
// The role is "input" or "output".
const char *case_value_path(Arena *arena, const char *folder, const char *role, size_t index);

// Every folder at or below `root` that holds a model.onnx, sorted.
MUST_CHECK bool case_find_all(Arena *arena, const char *root, Names *folders, Error *error);
// Adds every .onnx file at or below `root`.
MUST_CHECK bool model_find_all(Arena *arena, const char *root, Names *files, Error *error);
