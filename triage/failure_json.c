// How the parts of a failure that have no column are stored.
#include "support/checked.h"
#include "support/files.h"
#include "support/json.h"
#include "support/text.h"
#include "triage/failure.h"

#include <string.h>

static const struct {
    const char *key;
    size_t offset;
} TEXTS[] = {
    {"spec", offsetof(Evidence, spec)},       {"other_spec", offsetof(Evidence, other_spec)},
    {"version", offsetof(Evidence, version)}, {"platform", offsetof(Evidence, platform)},
    {"profile", offsetof(Evidence, profile)}, {"level", offsetof(Evidence, level)},
    {"summary", offsetof(Evidence, summary)}, {"rule", offsetof(Evidence, rule)},
    {"node", offsetof(Evidence, node)},       {"log", offsetof(Evidence, log)},
    {"advice", offsetof(Evidence, advice)},   {"at_fault", offsetof(Evidence, at_fault)},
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
    if (evidence.reach > 0)
        json_object_set_new(object, "reach", json_real(evidence.reach));
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        json_object_set_new(object, TEXTS[i].key, json_text(*text_field(&evidence, i)));
    return json_finish(arena, object);
}

static const char *read_text(Arena *arena, const json_t *object, const char *key) {
    const char *value = json_string_value(json_object_get(object, key));
    return value ? arena_string(arena, value) : NULL;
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
                         .reach = json_number_value(json_object_get(object, "reach")),
                         .rate = json_number_value(json_object_get(object, "rate"))};
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        *text_field(&evidence, i) = read_text(arena, object, TEXTS[i].key);
    json_decref(object);
    return evidence;
}

const char *diagnosis_to_json(Arena *arena, const Failure *failure) {
    json_t *needs = json_array();
    FOR_EACH (need, failure->needs)
        json_array_append_new(needs, json_pack("[sioo]", need_kind_name(need->kind), need->oddness,
                                               json_text(need->op), json_text(need->detail)));
    return json_finish(
        arena,
        json_pack("{si so so so so so so sf sb sb}", "title_kind", failure->title_kind, "suspect",
                  json_text(failure->suspect), "cause", json_text(failure->cause), "options",
                  json_texts(failure->options), "code", json_text(failure->code), "message",
                  json_text(failure->message), "needs", needs, "error", failure->error, "last_bits",
                  failure->last_bits, "untried", failure->untried));
}

static void read_need(Arena *arena, json_t *entry, Needs *needs) {
    const char *name = NULL, *op = NULL, *detail = NULL;
    int oddness = 0;
    if (json_unpack(entry, "[siss]", &name, &oddness, &op, &detail) != 0)
        return;
    for (NeedKind kind = 0; kind < NEED_KIND_COUNT; kind++)
        if (string_equal(name, need_kind_name(kind)))
            needs_add(arena, needs,
                      (Need){.kind = kind,
                             .oddness = (Oddness)LESSER((unsigned)oddness, ODD),
                             .op = arena_string(arena, op),
                             .detail = arena_string(arena, detail)});
}

void diagnosis_from_json(Arena *arena, const char *text, Failure *failure) {
    json_t *object = json_loads(text ? text : "", 0, NULL),
           *needs = json_object_get(object, "needs");
    size_t kind = (size_t)json_integer_value(json_object_get(object, "title_kind"));
    failure->title_kind =
        failure->title ? (TitleKind)LESSER(kind, TITLE_SATURATION) : TITLE_MESSAGE;
    failure->message = read_text(arena, object, "message");
    failure->cause = read_text(arena, object, "cause");
    failure->code = read_text(arena, object, "code");
    failure->options = read_texts(arena, json_object_get(object, "options"));
    failure->suspect = read_text(arena, object, "suspect");
    failure->error = json_number_value(json_object_get(object, "error"));
    failure->last_bits = json_is_true(json_object_get(object, "last_bits"));
    failure->untried = json_is_true(json_object_get(object, "untried"));
    for (size_t i = 0; i < json_array_size(needs); i++)
        read_need(arena, json_array_get(needs, i), &failure->needs);
    json_decref(object);
}

Names options_of_spec(Arena *arena, const char *spec) {
    const char *colon = spec ? strchr(spec, ':') : NULL;
    Names given = names_split(arena, colon ? colon + 1 : "", ","), options = {0};
    FOR_EACH (option, given)
        if (!word_is_among(arena_copy(arena, *option, strcspn(*option, "=")),
                           "version lib python module command opt profile"))
            LIST_PUSH(arena, options, *option);
    return options;
}
