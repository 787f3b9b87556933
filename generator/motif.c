// Reads files of motifs.
#include "generator/motif.h"

#include "model/schema.h"
#include "support/files.h"
#include "support/text.h"
#include "support/yaml_tree.h"

extern const EmbeddedFile MOTIF_FILES[];

static bool read_words(Arena *arena, const Yaml *mapping, Terms *words, Error *error) {
    FOR_EACH (entry, mapping->children) {
        Term word;
        if (!yaml_expect_text(entry, error))
            return false;
        if (!statement_parse(
                arena, arena_format(arena, "%s = %s", entry->key ? entry->key : "", entry->text),
                *words, (Names){0}, &word, error))
            return FAIL_AT(entry, error);
        LIST_PUSH(arena, *words, word);
    }
    return true;
}

static bool read_opsets(Arena *arena, const char *text, Motif *motif, Error *error) {
    Names ends = names_split(arena, text, "- ");
    uint64_t oldest = 0, newest = 0;
    if (!ends.count || ends.count > 2)
        return FAIL(error, "expected an opset, or two with a dash between them");
    if (!parse_count(*ends.items, OLDEST_OPSET, (uint64_t)NEWEST_OPSET, &oldest, error) ||
        !parse_count(ends.items[ends.count - 1], oldest, (uint64_t)NEWEST_OPSET, &newest, error))
        return false;
    motif->oldest_opset = (int)oldest;
    motif->newest_opset = (int)newest;
    return true;
}

static bool read_motif(Arena *arena, const Yaml *entry, Terms words, Motif *motif, Error *error) {
    if (!yaml_expect_keys(arena, entry, "weight steps opsets whole", error))
        return false;
    const Yaml *weight = yaml_find(entry, "weight"), *steps = yaml_find(entry, "steps");
    uint64_t value = USUAL_WEIGHT;
    if (weight && !parse_count(weight->text, 0, 10000, &value, error))
        return FAIL_AT(weight, error);
    if (!entry->key || !steps || steps->kind != YAML_LIST || !steps->children.count) {
        error_set(error, "a motif needs a name and a list of steps");
        return FAIL_AT(entry, error);
    }
    *motif = (Motif){entry->key, (uint32_t)value};
    const Yaml *opsets = yaml_find(entry, "opsets"), *whole = yaml_find(entry, "whole");
    if (whole && !parse_switch(whole->text, &motif->whole, error))
        return FAIL_AT(whole, error);
    if (opsets && !read_opsets(arena, opsets->text, motif, error))
        return FAIL_AT(opsets, error);
    Names known = {0};
    FOR_EACH (step, steps->children) {
        Term statement;
        if (!yaml_expect_text(step, error))
            return false;
        if (!statement_parse(arena, step->text, words, known, &statement, error))
            return FAIL_AT(step, error);
        LIST_PUSH(arena, known, statement.label);
        LIST_PUSH(arena, motif->statements, statement);
    }
    return true;
}

static bool read_file(Arena *arena, const Yaml *root, Motifs *motifs, Error *error) {
    const Yaml *definitions = yaml_find(root, "words"), *entries = yaml_find(root, "motifs");
    Terms words = {0};
    if (!yaml_expect_keys(arena, root, "words motifs", error) ||
        (definitions && !read_words(arena, definitions, &words, error)))
        return false;
    if (!entries || !entries->children.count)
        return FAIL(error, "%s: it has no motifs", root->file);
    FOR_EACH (entry, entries->children) {
        Motif motif;
        if (!read_motif(arena, entry, words, &motif, error))
            return false;
        LIST_PUSH(arena, *motifs, motif);
    }
    return true;
}

bool motifs_add_file(Arena *arena, const char *path, Motifs *motifs, Error *error) {
    Yaml root;
    return yaml_read(arena, path, &root, error) && read_file(arena, &root, motifs, error);
}

bool motifs_load(Arena *arena, Names files, Motifs *motifs, Error *error) {
    Yaml root;
    for (const EmbeddedFile *file = MOTIF_FILES; file->name; file++)
        if (!yaml_parse(arena, file->name, file->content, &root, error) ||
            !read_file(arena, &root, motifs, error))
            return false;
    FOR_EACH (path, files)
        if (!motifs_add_file(arena, *path, motifs, error))
            return false;
    return true;
}
