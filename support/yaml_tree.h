// A YAML document as a tree of text, lists and mappings, each of which knows its file and line.
// Scalars stay text, so `version: 1.20` keeps its zero.
#pragma once

#include "support/list.h"

typedef enum { YAML_TEXT, YAML_LIST, YAML_MAPPING } YamlKind;

typedef struct Yaml {
    YamlKind kind;
    const char *key; // set on the entries of a mapping
    const char *text;
    LIST(struct Yaml) children;
    const char *file;
    size_t line;
} Yaml;

// An empty document is an empty mapping.
MUST_CHECK bool yaml_parse(Arena *arena, const char *file, Bytes content, Yaml *root, Error *);
MUST_CHECK bool yaml_read(Arena *arena, const char *path, Yaml *root, Error *error);

const Yaml *yaml_find(const Yaml *mapping, const char *key);

// Checks for a mapping whose keys are all among `keys`, which spaces separate.
MUST_CHECK bool yaml_expect_keys(Arena *arena, const Yaml *mapping, const char *keys, Error *);
MUST_CHECK bool yaml_expect_text(const Yaml *node, Error *error);

// A list of scalars; one scalar is a list of one.
MUST_CHECK bool yaml_texts(Arena *arena, const Yaml *node, Names *texts, Error *error);

// Puts the node's file, line and key before the message.
void yaml_locate_error(const Yaml *node, Error *error);
#define FAIL_AT(node, error) (yaml_locate_error(node, error), false)
