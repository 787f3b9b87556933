// JSON is Jansson's work. These add what it refuses: text that is absent, or not valid UTF-8.
#pragma once

#include "support/list.h"

#include <jansson.h>

json_t *json_text(const char *text);
json_t *json_texts(Names texts);
json_t *json_base64(Bytes bytes);
// Writes a value compactly, in ASCII alone, and releases it.
const char *json_finish(Arena *arena, json_t *value);
