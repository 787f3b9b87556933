// Models and values as Python source, for onnx.helper as `h` and numpy as `np`.
#pragma once

#include "model/case.h"

// A string literal of ASCII alone.
const char *python_string(Arena *arena, const char *text);
const char *python_number(Arena *arena, ElementType type, Number value);
const char *python_value(Arena *arena, const Value *value);

// Statements that leave a ModelProto in `model`. NULL if it is too large or odd to spell out.
const char *python_model(Arena *arena, const Model *model);

bool python_can_spell(const Value *value);
