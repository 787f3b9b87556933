#include "support/json.h"
#include "support/files.h"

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

json_t *json_base64(Bytes bytes) {
    g_autofree char *text = g_base64_encode(bytes.data, bytes.size);
    return json_string(text);
}

const char *json_finish(Arena *arena, json_t *value) {
    const char *text =
        arena_adopt(arena, json_dumps(value, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_ENCODE_ANY |
                                                 JSON_REAL_PRECISION(6)));
    json_decref(value);
    return text;
}
