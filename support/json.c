#include "support/json.h"

#include <glib.h>

json_t *json_text(const char *text) {
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

json_t *json_texts(Names texts) {
    json_t *array = json_array();
    FOR_EACH (text, texts)
        json_array_append_new(array, json_text(*text));
    return array;
}
