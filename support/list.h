// Growing arrays, lists of names and growing text, all in an arena. Zeroed, each is empty.
#pragma once

#include "support/arena.h"

#define LIST(Type)               \
    struct {                     \
        __typeof__(Type) *items; \
        size_t count, capacity;  \
    }

void *list_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size);
void list_erase(void *items, size_t *count, size_t index, size_t item_size);

#define LIST_PUSH(arena, list, ...)                                                            \
    ((list).items =                                                                            \
         list_grow(arena, (list).items, (list).count, &(list).capacity, sizeof *(list).items), \
     (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)

#define LIST_ERASE(list, index) list_erase((list).items, &(list).count, index, sizeof *(list).items)

// Gives a list that was copied by assignment items of its own.
#define LIST_DETACH(arena, list)                                                          \
    ((list).items = arena_copy(arena, (list).items, (list).count * sizeof *(list).items), \
     (void)((list).capacity = (list).count))

// `item` points at each element in turn. The list must not grow meanwhile.
#define FOR_EACH(item, list)                             \
    for (__typeof__(&*(list).items) item = (list).items; \
         (list).count && item < (list).items + (list).count; item++)

typedef LIST(const char *) Names;

bool names_contain(Names names, const char *name);
bool names_contain_all(Names names, Names wanted);
void names_add_once(Arena *arena, Names *names, const char *name);
void names_sort(Names names);
char *names_join(Arena *arena, Names names, const char *separator);

// Splits at any of the separators, and drops spaces round each part, and empty parts.
Names names_split(Arena *arena, const char *text, const char *separators);

typedef struct {
    Arena *arena;
    char *data;
    size_t size, capacity;
} Buffer;

void buffer_append(Buffer *buffer, const void *data, size_t size);
PRINTF_LIKE(2) void buffer_format(Buffer *buffer, const char *format, ...);
const char *buffer_text(const Buffer *buffer);
Bytes buffer_bytes(const Buffer *buffer);
