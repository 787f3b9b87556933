// A hash table from names to pointers, in an arena. Start one with `NameMap map = {.arena = a}`.
#pragma once

#include "support/arena.h"

typedef struct {
    const char *name;
    const void *value;
} NameEntry;

typedef struct {
    Arena *arena;
    NameEntry *entries;
    size_t count, capacity;
} NameMap;

// The name is borrowed. A NULL value is the same as no entry.
void name_map_set(NameMap *map, const char *name, const void *value);
void *name_map_get(const NameMap *map, const char *name);

// For a map that serves as a set.
static inline void name_map_add(NameMap *map, const char *name) { name_map_set(map, name, name); }
