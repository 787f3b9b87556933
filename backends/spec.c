#include "backends/spec.h"

#include "backends/python/adapters.h"
#include "support/checked.h"
#include "support/text.h"

#include <glib.h>
#include <string.h>

#define FAMILY(name) &name##_ENGINE,
static const Engine *const ENGINES[] = {
#include "backends/engines.h"
};

static const char *const LEVEL_NAMES[LEVEL_COUNT] = {"none", "basic", "extended", "all"};
static const char COMMON_KEYS[] = "opt profile timeout memory knowledge";

const char *level_name(Level level) { return LEVEL_NAMES[level]; }

bool level_parse(Arena *arena, const char *name, Level *level, Error *error) {
    for (*level = LEVEL_NONE; *level < LEVEL_COUNT; ++*level)
        if (string_equal(name, LEVEL_NAMES[*level]))
            return true;
    return fail_unknown(error, "level", name, (Names){(const char **)LEVEL_NAMES, LEVEL_COUNT});
}

static bool find_engine(Arena *arena, Spec *spec, Error *error) {
    Names known = {0};
    for (size_t i = 0; i < COUNT_OF(ENGINES); i++) {
        LIST_PUSH(arena, known, ENGINES[i]->name);
        if (string_equal(spec->name, ENGINES[i]->name))
            spec->engine = ENGINES[i];
    }
    LIST_PUSH(arena, known, "worker");
    return names_contain(known, spec->name) || fail_unknown(error, "backend", spec->name, known);
}

static bool parse_options(Arena *arena, const char *text, Spec *spec, Error *error) {
    Names keys = names_split(
        arena,
        arena_format(arena, "%s %s", spec->engine ? spec->engine->option_keys : "", COMMON_KEYS),
        " ");
    Names parts = names_split(arena, text, ",");
    FOR_EACH (part, parts) {
        const char *equals = strchr(*part, '=');
        if (!equals || equals == *part || !equals[1])
            return FAIL(error, "'%s' is not of the form key=value", *part);
        Property option = {arena_copy(arena, *part, (size_t)(equals - *part)), equals + 1};
        bool is_entry =
            names_contain(keys, "config.KEY") && g_str_has_prefix(option.key, "config.");
        if (spec->engine && !is_entry && !names_contain(keys, option.key))
            return fail_unknown(error, "option", option.key, keys);
        if (options_find(spec->options, option.key))
            return FAIL(error, "option '%s' is given twice", option.key);
        LIST_PUSH(arena, spec->options, option);
    }
    return spec->engine || options_find(spec->options, "command") ||
           FAIL(error, "it needs command=PROGRAM");
}

bool spec_parse(Arena *arena, const char *text, Spec *spec, Error *error) {
    size_t length = strcspn(text, ":");
    *spec = (Spec){arena_string(arena, text), arena_copy(arena, text, length)};
    return find_engine(arena, spec, error) &&
           (parse_options(arena, text[length] ? text + length + 1 : "", spec, error) ||
            FAIL_IN(error, "backend '%s'", text));
}

bool spec_is_python(const Spec *spec) {
    return spec->engine == &PYTHON_ENGINE || adapter_named(spec->name);
}

bool spec_names_code(const Spec *spec) {
    // An entry of the configuration can name a file to write.
    FOR_EACH (option, spec->options)
        if (g_str_has_prefix(option->key, "config.") && strchr(option->value, '/'))
            return true;
    const char *provider = options_find(spec->options, "ep");
    if (provider && strchr(provider, '/'))
        return true;
    return !spec->engine || options_find(spec->options, "lib") ||
           options_find(spec->options, "custom_ops") || options_find(spec->options, "module") ||
           options_find(spec->options, "callable") || options_find(spec->options, "python") ||
           options_find(spec->options, "knowledge");
}
