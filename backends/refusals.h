// Runtimes give a deliberate limit and a failure the same error code, so only the words tell.
#pragma once

#include "backends/engine.h"
#include "support/files.h"
#include "support/yaml_tree.h"

// Reads a backend's knowledge.yaml, and the patterns under its key `refusals`.
MUST_CHECK bool knowledge_read(Arena *arena, const EmbeddedFile *file, Yaml *knowledge,
                               Names *refusals, Error *error);
Status status_of_message(Names refusals, const char *message);
