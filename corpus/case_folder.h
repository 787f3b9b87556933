// Cases on disk: folders in the layout of an ONNX backend test, and bare model files.
#pragma once

#include "model/case.h"

// A bare file takes its inputs from its own metadata, else from the data sets beside it. With
// neither, the case has no sets.
MUST_CHECK bool case_read(Arena *arena, const char *path, Case *test_case, Error *error);
MUST_CHECK bool case_read_model(Arena *arena, const char *path, Model *model, Error *error);

// The model file also holds the inputs, so that it replays alone. Data sets that the folder held
// before are removed.
MUST_CHECK bool case_write(Arena *arena, const char *folder, const Case *test_case, Error *error);

// Every folder at or below `root` that holds a model.onnx, sorted.
MUST_CHECK bool case_find_all(Arena *arena, const char *root, Names *folders, Error *error);
// Adds every .onnx file at or below `root`.
MUST_CHECK bool model_find_all(Arena *arena, const char *root, Names *files, Error *error);
