// JSON is Jansson's work. These add what it refuses: text that is absent, or not valid UTF-8.
#pragma once

#include "support/list.h"

#include <jansson.h>

json_t *json_text(const char *text);
json_t *json_texts(Names texts);
