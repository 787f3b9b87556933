#include "support/name_map.h"

#include <string.h>
#include <xxhash.h>

static NameEntry *locate(const NameMap *map, const char *name) {
    size_t mask = map->capacity - 1, at = XXH3_64bits(name, strlen(name)) & mask;
    while (map->entries[at].name && strcmp(map->entries[at].name, name) != 0)
        at = (at + 1) & mask;
    return &map->entries[at];
}

static void grow(NameMap *map) {
    NameMap old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 32;
    map->entries = NEW_ARRAY(map->arena, NameEntry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].name)
            *locate(map, old.entries[i].name) = old.entries[i];
}

void name_map_set(NameMap *map, const char *name, const void *value) {
    if (2 * map->count >= map->capacity)
        grow(map);
    NameEntry *entry = locate(map, name);
    map->count += !entry->name;
    *entry = (NameEntry){name, value};
}

void *name_map_get(const NameMap *map, const char *name) {
    return map->count ? (void *)locate(map, name)->value : NULL;
}
