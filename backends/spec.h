// A backend as the user names it: "ort:version=1.25.1,opt=all".
#pragma once

#include "backends/engine.h"

typedef struct {
    const char *text, *name;
    const Engine *engine; // NULL for `worker`, which is a program of the user's
    Options options;
} Spec;

// The build lists the engines; see backends/meson.build.
#define FAMILY(name) extern const Engine name##_ENGINE;
#include "backends/engines.h"
#undef FAMILY

MUST_CHECK bool spec_parse(Arena *arena, const char *text, Spec *spec, Error *error);
MUST_CHECK bool level_parse(Arena *arena, const char *name, Level *level, Error *error);
const char *level_name(Level level);
bool spec_is_python(const Spec *spec);
// Whether it chooses a program, a library or a module to run.
bool spec_names_code(const Spec *spec);
