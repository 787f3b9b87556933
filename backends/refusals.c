#include "backends/refusals.h"

#include <fnmatch.h>

bool knowledge_read(Arena *arena, const EmbeddedFile *file, Yaml *knowledge, Names *refusals,
                    Error *error) {
    return yaml_parse(arena, file->name, file->content, knowledge, error) &&
           yaml_texts(arena, yaml_find(knowledge, "refusals"), refusals, error);
}

Status status_of_message(Names refusals, const char *message) {
    FOR_EACH (pattern, refusals)
        if (fnmatch(*pattern, message, FNM_CASEFOLD) == 0)
            return STATUS_UNSUPPORTED;
    return STATUS_ERROR;
}
