// Memory that is freed all at once. One arena holds one case and all that is derived from it.
#pragma once

#include "support/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct Arena Arena;

typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

typedef struct {
    void *chunk;
    size_t offset, used;
} ArenaMark;

#define UNLIMITED SIZE_MAX

// Is called if the machine has no more memory, and does not return. The default is abort.
extern void (*arena_on_exhaustion)(void);

Arena *arena_create(size_t budget);
void arena_destroy(Arena *arena);
void arena_reset(Arena *arena);

// Rewinding frees everything allocated since the mark, the growth of older lists included.
ArenaMark arena_mark(const Arena *arena);
void arena_rewind(Arena *arena, ArenaMark mark);

// Zeroed memory whose size is in proportion to data already held. Never NULL.
__attribute__((returns_nonnull)) void *arena_allocate(Arena *arena, size_t count, size_t size);

// Zeroed memory whose size an input dictates. NULL beyond the budget.
MUST_CHECK void *arena_try_allocate(Arena *arena, size_t count, size_t size);

// Part of a file, to read only, which costs the budget nothing. NULL, with errno, if it fails.
MUST_CHECK void *arena_map(Arena *arena, int file, uint64_t offset, size_t size);

// The copy is followed by a zero byte, so a copy of text is a C string.
__attribute__((returns_nonnull)) void *arena_copy(Arena *arena, const void *source, size_t size);
__attribute__((returns_nonnull)) char *arena_string(Arena *arena, const char *text);
PRINTF_LIKE(2) __attribute__((returns_nonnull)) char *arena_format(Arena *, const char *, ...);

#define NEW(arena, Type) ((Type *)arena_allocate(arena, 1, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_allocate(arena, count, sizeof(Type)))
#define CLONE(arena, pointer) arena_copy(arena, pointer, sizeof *(pointer))

Bytes bytes_of_string(const char *text);
bool bytes_equal(Bytes a, Bytes b);
bool string_equal(const char *a, const char *b); // NULL equals only NULL
