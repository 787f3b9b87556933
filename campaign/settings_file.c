// Reads a campaign file.
#include "campaign/settings.h"
#include "oracle/domains/definition.h"
#include "support/files.h"
#include "support/text.h"

#include <glib.h>
#include <string.h>

static const char *beside(Arena *arena, const Yaml *node, const char *key, const char *value) {
    bool is_path =
        string_equal(key, "store") || string_equal(key, "motifs") || string_equal(key, "lib") ||
        string_equal(key, "corpus") || string_equal(key, "domain-file") ||
        string_equal(key, "custom_ops") || string_equal(key, "knowledge") ||
        ((string_equal(key, "command") || string_equal(key, "python")) && strchr(value, '/')) ||
        (string_equal(key, "profile") && !string_equal(value, "default") &&
         !string_equal(value, "strict"));
    return is_path && !g_path_is_absolute(value)
               ? path_join(arena, path_folder(arena, node->file), value)
               : value;
}

// The first release looked for some paths in the working folder, so what is only there still
// counts.
static const char *option_value(Arena *arena, const Yaml *node, const char *key,
                                const char *value) {
    const char *near = beside(arena, node, key, value);
    return !path_exists(near) && path_exists(value) ? value : near;
}

// A backend is a spec, or a mapping of `name` and its options.
static bool read_backend(Arena *arena, const Yaml *node, const char **text, Error *error) {
    const Yaml *name = node->kind == YAML_MAPPING ? yaml_find(node, "name") : node;
    if (!name) {
        error_set(
            error,
            "a backend needs a 'name', or is written as one word, such as ort:version=1.25.1");
        return FAIL_AT(node, error);
    }
    if (!yaml_expect_text(name, error))
        return false;
    *text = name->text;
    FOR_EACH (option, node->children) {
        if (!yaml_expect_text(option, error))
            return false;
        if (option != name)
            *text = arena_format(arena, "%s%c%s=%s", *text, strchr(*text, ':') ? ',' : ':',
                                 option->key, option->text);
    }
    Spec spec;
    if (!spec_parse(arena, *text, &spec, error))
        return FAIL_AT(node, error);
    *text = spec.name;
    FOR_EACH (option, spec.options)
        *text = arena_format(arena, "%s%c%s=%s", *text, option == spec.options.items ? ':' : ',',
                             option->key, option_value(arena, node, option->key, option->value));
    return true;
}

static bool read_backends(Arena *arena, const Yaml *node, Settings *settings, Error *error) {
    size_t count = node->kind == YAML_LIST ? node->children.count : 1;
    Names specs = {NEW_ARRAY(arena, const char *, count), count, count};
    for (size_t i = 0; i < count; i++)
        if (!read_backend(arena, node->kind == YAML_LIST ? &node->children.items[i] : node,
                          &specs.items[i], error))
            return false;
    return settings_set(arena, settings, "backend", specs, error) || FAIL_AT(node, error);
}

static bool read_weights(Arena *arena, const Yaml *node, Settings *settings, Error *error) {
    if (!yaml_expect_keys(arena, node, names_join(arena, schema_operator_names(arena), " "), error))
        return false;
    FOR_EACH (entry, node->children) {
        uint64_t weight = 0;
        if (!parse_count(entry->text, 0, 10000, &weight, error))
            return FAIL_AT(entry, error);
        LIST_PUSH(arena, settings->weights, (OperatorWeight){entry->key, (uint32_t)weight});
    }
    return true;
}

static bool read_key(Arena *arena, const Yaml *node, Settings *settings, Error *error) {
    if (string_equal(node->key, "backends"))
        return read_backends(arena, node, settings, error);
    if (string_equal(node->key, "baseline"))
        return read_backend(arena, node, &settings->targets.baseline, error);
    if (string_equal(node->key, "weights"))
        return read_weights(arena, node, settings, error);
    if (string_equal(node->key, "suppressions"))
        return suppressions_read(arena, node, &settings->suppressions, error);
    Names values;
    if ((!settings_key_takes_list(node->key) && !yaml_expect_text(node, error)) ||
        !yaml_texts(arena, node, &values, error))
        return false;
    FOR_EACH (value, values)
        *value = beside(arena, node, node->key, *value);
    return settings_set(arena, settings, node->key, values, error) || FAIL_AT(node, error);
}

static bool load_domains(Arena *arena, const Yaml *node, Error *error) {
    Names paths;
    if (!yaml_texts(arena, node, &paths, error))
        return false;
    FOR_EACH (path, paths)
        if (!domain_file_load(beside(arena, node, node->key, *path), error))
            return FAIL_AT(node, error);
    return true;
}

bool settings_read(Arena *arena, const char *path, Settings *settings, Error *error) {
    Names keys = settings_keys(arena);
    keys.items[0] = "backends weights suppressions domain-file";
    Yaml root;
    if (!yaml_read(arena, path, &root, error) ||
        !yaml_expect_keys(arena, &root, names_join(arena, keys, " "), error))
        return false;
    settings->has_file = true;
    // Other keys may name their operators.
    const Yaml *domains = yaml_find(&root, "domain-file");
    if (domains && !load_domains(arena, domains, error))
        return false;
    FOR_EACH (node, root.children)
        if (node != domains && !read_key(arena, node, settings, error))
            return false;
    return true;
}
