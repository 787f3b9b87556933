// How evidence is stored.
#include "support/checked.h"
#include "support/files.h"
#include "support/json.h"
#include "support/text.h"
#include "triage/finding.h"

static const struct {
    const char *key;
    size_t offset;
} TEXTS[] = {
    {"spec", offsetof(Evidence, spec)},       {"other_spec", offsetof(Evidence, other_spec)},
    {"version", offsetof(Evidence, version)}, {"platform", offsetof(Evidence, platform)},
    {"profile", offsetof(Evidence, profile)}, {"level", offsetof(Evidence, level)},
    {"summary", offsetof(Evidence, summary)}, {"rule", offsetof(Evidence, rule)},
    {"node", offsetof(Evidence, node)},       {"log", offsetof(Evidence, log)},
    {"advice", offsetof(Evidence, advice)},
};

static const char **text_field(Evidence *evidence, size_t index) {
    return (const char **)((char *)evidence + TEXTS[index].offset);
}

const char *evidence_to_json(Arena *arena, Evidence evidence) {
    json_t *object =
        json_pack("{so so so so sI sI sf}", "level_results", json_texts(evidence.level_results),
                  "elements", json_texts(evidence.elements), "before", json_base64(evidence.before),
                  "after", json_base64(evidence.after), "output", (json_int_t)evidence.output,
                  "element", (json_int_t)evidence.element, "rate", evidence.rate);
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        json_object_set_new(object, TEXTS[i].key, json_text(*text_field(&evidence, i)));
    return json_finish(arena, object);
}

static Names read_texts(Arena *arena, const json_t *list) {
    Names texts = {0};
    for (size_t i = 0; json_is_string(json_array_get(list, i)); i++)
        LIST_PUSH(arena, texts, arena_string(arena, json_string_value(json_array_get(list, i))));
    return texts;
}

static Bytes read_bytes(Arena *arena, const json_t *text) {
    return bytes_from_base64(arena, json_is_string(text) ? json_string_value(text) : "");
}

Evidence evidence_from_json(Arena *arena, const char *text) {
    json_t *object = json_loads(text ? text : "", 0, NULL);
    Evidence evidence = {.level_results =
                             read_texts(arena, json_object_get(object, "level_results")),
                         .elements = read_texts(arena, json_object_get(object, "elements")),
                         .before = read_bytes(arena, json_object_get(object, "before")),
                         .after = read_bytes(arena, json_object_get(object, "after")),
                         .output = (size_t)json_integer_value(json_object_get(object, "output")),
                         .element = (size_t)json_integer_value(json_object_get(object, "element")),
                         .rate = json_number_value(json_object_get(object, "rate"))};
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++) {
        const char *value = json_string_value(json_object_get(object, TEXTS[i].key));
        *text_field(&evidence, i) = value ? arena_string(arena, value) : NULL;
    }
    json_decref(object);
    return evidence;
}
