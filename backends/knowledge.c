#include "backends/knowledge.h"

#include "backends/python/adapters.h"
#include "backends/refusals.h"
#include "model/schema.h"
#include "support/text.h"

#include <glib.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>

// A list may also be written as one line with commas, as the flags take it.
static bool read_words(Arena *arena, const Yaml *node, Names *words, Error *error) {
    if (!yaml_texts(arena, node, words, error))
        return false;
    *words = names_split(arena, names_join(arena, *words, ","), ", ");
    return true;
}

static bool read_operators(Arena *arena, const Yaml *node, Names *operators, Error *error) {
    if (!node)
        return true;
    if (!read_words(arena, node, operators, error))
        return false;
    FOR_EACH (op, *operators) {
        const Schema *schema = NULL;
        if (!schema_named(arena, *op, &schema, error))
            return FAIL_AT(node, error);
        *op = schema->op;
    }
    return true;
}

static bool read_types(Arena *arena, const Yaml *node, TypeSet *types, Error *error) {
    Names words, known = {0};
    if (!node)
        return true;
    if (!read_words(arena, node, &words, error))
        return false;
    for (ElementType type = TYPE_UNDEFINED + 1; type < TYPE_COUNT; type++)
        LIST_PUSH(arena, known, type_name(type));
    *types = 0;
    FOR_EACH (word, words) {
        if (!type_named(*word) && !fail_unknown(error, "type", *word, known))
            return FAIL_AT(node, error);
        *types |= type_set_of(type_named(*word));
    }
    return true;
}

static bool read_opsets(Arena *arena, const Yaml *node, int *first, int *last, Error *error) {
    if (!node)
        return true;
    Names ends = names_split(arena, node->kind == YAML_TEXT ? node->text : "", "-");
    uint64_t oldest = 0, newest = 0;
    if (ends.count != 2 || !parse_count(ends.items[0], 1, INT_MAX, &oldest, error) ||
        !parse_count(ends.items[1], oldest, INT_MAX, &newest, error)) {
        error_set(error, "expected a range from the oldest to the newest, such as 13-21");
        return FAIL_AT(node, error);
    }
    *first = (int)oldest;
    *last = (int)newest;
    return true;
}

static bool read_positions(Arena *arena, const Yaml *node, uint64_t *bits, Error *error) {
    Names words = {0};
    if (node && !read_words(arena, node, &words, error))
        return false;
    FOR_EACH (word, words) {
        uint64_t position = 0;
        if (!parse_count(*word, 0, 63, &position, error))
            return FAIL_AT(node, error);
        *bits |= UINT64_C(1) << position;
    }
    return true;
}

static bool read_form(Arena *arena, const Yaml *entry, Refusal *refusal, Error *error) {
    const Yaml *attributes = yaml_find(entry, "attributes"),
               *open = yaml_find(entry, "open_extent");
    if (open && !yaml_expect_text(open, error))
        return false;
    if (open && !parse_switch(open->text, &refusal->open_extent, error))
        return FAIL_AT(open, error);
    return read_operators(arena, yaml_find(entry, "operators"), &refusal->operators, error) &&
           (!attributes || read_words(arena, attributes, &refusal->attributes, error)) &&
           read_positions(arena, yaml_find(entry, "computed"), &refusal->computed, error) &&
           read_types(arena, yaml_find(entry, "types"), &refusal->types, error) &&
           read_opsets(arena, yaml_find(entry, "opsets"), &refusal->oldest_opset,
                       &refusal->newest_opset, error);
}

static bool read_refusal(Arena *arena, const Yaml *entry, Refusal *refusal, Error *error) {
    static const char KEYS[] =
        "pattern operators attributes computed types opsets open_extent why case";
    if (!yaml_expect_keys(arena, entry, KEYS, error))
        return false;
    const Yaml *pattern = yaml_find(entry, "pattern");
    if (!pattern && !FAIL(error, "a refusal needs a 'pattern'"))
        return FAIL_AT(entry, error);
    if (!yaml_expect_text(pattern, error))
        return false;
    if (!pattern->text[strspn(pattern->text, "*? ")] &&
        !FAIL(error, "it has no words, so it would hide every error"))
        return FAIL_AT(pattern, error);
    refusal->pattern = pattern->text;
    return read_form(arena, entry, refusal, error);
}

static bool read_refusals(Arena *arena, const Yaml *node, Knowledge *knowledge, Error *error) {
    if (!node)
        return true;
    if (node->kind != YAML_LIST && !FAIL(error, "expected a list of entries, as '- pattern: ...'"))
        return FAIL_AT(node, error);
    FOR_EACH (entry, node->children) {
        Refusal refusal = {0};
        if (!read_refusal(arena, entry, &refusal, error))
            return false;
        LIST_PUSH(arena, knowledge->refusals, refusal);
    }
    return true;
}

static bool read_wrappers(Arena *arena, const Yaml *node, Knowledge *knowledge, Error *error) {
    Names patterns = {0};
    if (node && !yaml_texts(arena, node, &patterns, error))
        return false;
    FOR_EACH (pattern, patterns) {
        g_autoptr(GError) problem = NULL;
        g_autoptr(GRegex) regex = g_regex_new(*pattern, 0, 0, &problem);
        if (!regex && !FAIL(error, "%s", problem->message))
            return FAIL_AT(node, error);
        LIST_PUSH(arena, knowledge->wrappers, *pattern);
    }
    return true;
}

static bool read_root(Arena *arena, const Yaml *root, Knowledge *knowledge, Error *error) {
    static const char KEYS[] =
        "operators missing_operators types narrowed opsets refusals wrappers";
    const Yaml *operators = yaml_find(root, "operators"), *types = yaml_find(root, "types");
    if (operators)
        knowledge->missing_operators.count = 0;
    if (!yaml_expect_keys(arena, root, KEYS, error) ||
        !read_operators(arena, operators, &knowledge->operators, error) ||
        !read_operators(arena, yaml_find(root, "missing_operators"), &knowledge->missing_operators,
                        error) ||
        !read_types(arena, types, &knowledge->types, error) ||
        !read_types(arena, yaml_find(root, "narrowed"), &knowledge->narrowed, error))
        return false;
    const Yaml *empty = operators && !knowledge->operators.count ? operators
                        : !knowledge->types                      ? types
                                                                 : NULL;
    if (empty && !FAIL(error, "the list is empty, which leaves nothing to test"))
        return FAIL_AT(empty, error);
    return read_opsets(arena, yaml_find(root, "opsets"), &knowledge->oldest_opset,
                       &knowledge->newest_opset, error) &&
           read_refusals(arena, yaml_find(root, "refusals"), knowledge, error) &&
           read_wrappers(arena, yaml_find(root, "wrappers"), knowledge, error);
}

bool knowledge_load(Arena *arena, const Spec *spec, Knowledge *knowledge, Error *error) {
    const Adapter *adapter = adapter_named(spec->name);
    const char *path = options_find(spec->options, "knowledge");
    Yaml root;
    *knowledge = (Knowledge){.types = REAL_TYPES | COMPLEX_TYPES};
    if (adapter &&
        (!yaml_parse(arena, adapter->knowledge->name, adapter->knowledge->content, &root, error) ||
         !read_root(arena, &root, knowledge, error)))
        return false;
    return !path ||
           (yaml_read(arena, path, &root, error) && read_root(arena, &root, knowledge, error));
}

bool knowledge_has_operator(const Knowledge *knowledge, const char *op) {
    return (!knowledge->operators.count || names_contain(knowledge->operators, op)) &&
           !names_contain(knowledge->missing_operators, op);
}

// `wanted` is NAME or NAME=VALUE. Only an attribute that the node spells out counts.
static bool has_attribute(const Node *node, const char *wanted) {
    g_auto(GStrv) parts = g_strsplit(wanted, "=", 2);
    const Attribute *attribute = attributes_find(node->attributes, parts[0]);
    if (!attribute || !parts[1] || attribute->reference)
        return attribute;
    if (attribute->kind == ATTRIBUTE_STRING)
        return string_equal((const char *)attribute->text.data, parts[1]);
    g_autofree char *number =
        attribute->kind == ATTRIBUTE_INT ? g_strdup_printf("%" PRId64, attribute->integer) : NULL;
    return string_equal(number, parts[1]);
}

static bool has_form(const Refusal *refusal, const Use *use) {
    bool spelled = !refusal->attributes.count;
    FOR_EACH (attribute, refusal->attributes)
        spelled |= has_attribute(use->node, *attribute);
    return spelled && (!refusal->computed || refusal->computed & use->computed) &&
           (!refusal->operators.count || names_contain(refusal->operators, use->node->op));
}

static bool matches(const char *pattern, const char *message) {
    return status_of_message((Names){&pattern, 1}, message) == STATUS_UNSUPPORTED;
}

static bool refuses(const Refusal *refusal, const char *message, const Demands *demands) {
    if ((refusal->types && !(refusal->types & demands->types)) ||
        (refusal->open_extent && !demands->open_extent) ||
        (refusal->newest_opset &&
         (demands->opset < refusal->oldest_opset || demands->opset > refusal->newest_opset)))
        return false;
    g_auto(GStrv) pieces = g_strsplit(refusal->pattern, "{operator}", 0);
    if (!pieces[1] && !refusal->operators.count && !refusal->attributes.count && !refusal->computed)
        return matches(refusal->pattern, message);
    FOR_EACH (use, demands->uses) {
        // The name of an unknown operator is the model's text, and no pattern.
        if ((pieces[1] && !use->node->schema) || !has_form(refusal, use))
            continue;
        g_autofree char *pattern = g_strjoinv(node_type(use->node), pieces);
        if (matches(pattern, message))
            return true;
    }
    return false;
}

bool knowledge_refuses(const Knowledge *knowledge, const char *message, const Demands *demands) {
    FOR_EACH (refusal, knowledge->refusals)
        if (refuses(refusal, message, demands))
            return true;
    return false;
}

const char *knowledge_unwrap(Arena *arena, const Knowledge *knowledge, const char *message) {
    FOR_EACH (pattern, knowledge->wrappers) {
        g_autoptr(GRegex) regex = g_regex_new(*pattern, 0, 0, NULL);
        g_autofree char *valid = g_utf8_make_valid(message, -1);
        char *rest = arena_adopt(arena, g_regex_replace_literal(regex, valid, -1, 0, "", 0, NULL));
        message = rest && *g_strstrip(rest) ? rest : message;
    }
    return message;
}
