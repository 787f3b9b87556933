#include "support/yaml_tree.h"

#include "support/files.h"
#include "support/name_map.h"
#include "support/text.h"

#include <string.h>
#include <yaml.h>

enum { LARGEST_FILE = 1 << 20, DEEPEST = 32 };

// Reads events rather than libyaml's document, whose loader knows no bound on depth.
typedef struct {
    Arena *arena;
    const char *file;
    yaml_parser_t parser;
    yaml_event_t event;
    NameMap anchors;
    Error *error;
} Reader;

static bool fail_at_line(Reader *reader, size_t line, const char *problem) {
    return FAIL(reader->error, "%s:%zu: %s", reader->file, line, problem);
}

static bool advance(Reader *reader) {
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return true;
    const yaml_parser_t *parser = &reader->parser;
    if (parser->error == YAML_READER_ERROR)
        return FAIL(reader->error, "%s: %s at byte %zu; save the file as UTF-8", reader->file,
                    parser->problem, parser->problem_offset);
    size_t line = parser->problem_mark.line + 1;
    // These cannot be seen in an editor, or come along when a file is pasted from a page.
    const char *start = (const char *)parser->buffer.start,
               *at = (const char *)parser->buffer.pointer;
    if (*at == '\t')
        return fail_at_line(reader, line, "YAML is indented with spaces, and this line has a tab");
    if (*at == '`')
        return fail_at_line(reader, line,
                            "a backtick cannot start a value; remove any Markdown fence");
    bool has_hard_space = memmem(start, (size_t)(at - start), ":\xc2\xa0", 3);
    return FAIL(reader->error, "%s:%zu: %s%s", reader->file, line, parser->problem,
                has_hard_space ? "; a colon before here is followed by a no-break space" : "");
}

static bool read_node(Reader *reader, int depth, Yaml *node);

static bool read_children(Reader *reader, int depth, Yaml *node) {
    NameMap keys = {.arena = reader->arena};
    while (advance(reader)) {
        yaml_event_type_t type = reader->event.type;
        if (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT)
            return true;
        Yaml key = {0}, child;
        if (node->kind == YAML_MAPPING) {
            if (!read_node(reader, depth, &key) || !advance(reader))
                return false;
            if (key.kind != YAML_TEXT)
                return fail_at_line(reader, key.line, "a key must be plain text");
            if (name_map_get(&keys, key.text))
                return fail_at_line(reader, key.line,
                                    arena_format(reader->arena, "'%s' is given twice", key.text));
            name_map_add(&keys, key.text);
        }
        if (!read_node(reader, depth, &child))
            return false;
        child.key = key.text;
        child.line = key.text ? key.line : child.line;
        LIST_PUSH(reader->arena, node->children, child);
    }
    return false;
}

static bool read_node(Reader *reader, int depth, Yaml *node) {
    const yaml_event_t *event = &reader->event;
    *node = (Yaml){.file = reader->file, .line = event->start_mark.line + 1, .text = ""};
    if (depth > DEEPEST)
        return fail_at_line(reader, node->line, "nested too deeply");
    if (event->type == YAML_ALIAS_EVENT) {
        const Yaml *named = name_map_get(&reader->anchors, (const char *)event->data.alias.anchor);
        if (named)
            *node = *named;
        return named || fail_at_line(reader, node->line, "this alias has no anchor before it");
    }
    const yaml_char_t *anchor = event->data.mapping_start.anchor;
    if (event->type == YAML_SCALAR_EVENT) {
        anchor = event->data.scalar.anchor;
        node->text = arena_copy(reader->arena, event->data.scalar.value, event->data.scalar.length);
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        anchor = event->data.sequence_start.anchor;
        node->kind = YAML_LIST;
    } else {
        node->kind = YAML_MAPPING;
    }
    const char *name = anchor ? arena_string(reader->arena, (const char *)anchor) : NULL;
    if (node->kind != YAML_TEXT && !read_children(reader, depth + 1, node))
        return false;
    if (name)
        name_map_set(&reader->anchors, name, CLONE(reader->arena, node));
    return true;
}

static bool is_blank(const Yaml *node) { return node->kind == YAML_TEXT && !*node->text; }

static bool read_documents(Reader *reader, Yaml *root) {
    *root = (Yaml){.kind = YAML_MAPPING, .file = reader->file, .line = 1, .text = ""};
    bool found = false;
    while (advance(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        Yaml document;
        if (!advance(reader) || !read_node(reader, 0, &document))
            return false;
        if (is_blank(&document))
            continue;
        if (found)
            return fail_at_line(reader, document.line, "a second document starts here");
        found = true;
        *root = document;
    }
    return false;
}

bool yaml_parse(Arena *arena, const char *file, Bytes content, Yaml *root, Error *error) {
    Reader reader = {.arena = arena, .file = file, .anchors = {.arena = arena}, .error = error};
    if (!yaml_parser_initialize(&reader.parser))
        return FAIL(error, "%s: out of memory", file);
    yaml_parser_set_input_string(&reader.parser, content.data, content.size);
    bool read = read_documents(&reader, root);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return read;
}

bool yaml_read(Arena *arena, const char *path, Yaml *root, Error *error) {
    Bytes content;
    return file_read(arena, path, LARGEST_FILE, &content, error) &&
           yaml_parse(arena, path, content, root, error);
}

const Yaml *yaml_find(const Yaml *mapping, const char *key) {
    FOR_EACH (child, mapping->children)
        if (string_equal(child->key, key))
            return child;
    return NULL;
}

bool yaml_expect_keys(Arena *arena, const Yaml *mapping, const char *keys, Error *error) {
    if (mapping->kind != YAML_MAPPING && !is_blank(mapping)) {
        error_set(error, "expected lines of the form 'key: value', with a space after the colon");
        return FAIL_AT(mapping, error);
    }
    Names known = names_split(arena, keys, " ");
    FOR_EACH (child, mapping->children)
        if (!names_contain(known, child->key) && !fail_unknown(error, "key", child->key, known))
            return FAIL_IN(error, "%s:%zu", child->file, child->line);
    return true;
}

bool yaml_expect_text(const Yaml *node, Error *error) {
    if (node->kind == YAML_TEXT && *node->text)
        return true;
    error_set(error, is_blank(node) ? "the value is missing" : "expected a single value");
    return FAIL_AT(node, error);
}

bool yaml_texts(Arena *arena, const Yaml *node, Names *texts, Error *error) {
    *texts = (Names){0};
    if (node->kind != YAML_LIST) {
        LIST_PUSH(arena, *texts, node->text);
        return yaml_expect_text(node, error);
    }
    FOR_EACH (child, node->children) {
        if (!yaml_expect_text(child, error))
            return false;
        LIST_PUSH(arena, *texts, child->text);
    }
    return true;
}

void yaml_locate_error(const Yaml *node, Error *error) {
    if (node->key)
        error_add_context(error, "%s", node->key);
    error_add_context(error, "%s:%zu", node->file, node->line);
}
