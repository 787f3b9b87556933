#include "support/arena.h"

#include "support/checked.h"
#include "support/pages.h"

#include <sanitizer/asan_interface.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CHUNK_SIZE = 256 << 10, ALIGNMENT = 16, SPARE_CHUNKS = 16 };

typedef struct Chunk {
    struct Chunk *previous;
    size_t size;
    alignas(ALIGNMENT) uint8_t data[];
} Chunk;

typedef struct Mapping {
    struct Mapping *previous;
    void *start;
    size_t size, used; // `used` is the arena's, once the mapping was made
} Mapping;

struct Arena {
    Mapping *mappings;
    Chunk *current, *spare;
    size_t spare_count, offset, used, budget;
};

void (*arena_on_exhaustion)(void) = abort;

__attribute__((noreturn)) static void exhausted(void) {
    arena_on_exhaustion();
    abort();
}

Arena *arena_create(size_t budget) {
    Arena *arena = calloc(1, sizeof *arena);
    if (!arena)
        exhausted();
    arena->budget = budget;
    return arena;
}

void arena_destroy(Arena *arena) {
    if (!arena)
        return;
    arena_reset(arena);
    while (arena->spare) {
        Chunk *chunk = arena->spare;
        arena->spare = chunk->previous;
        free(chunk);
    }
    free(arena);
}

void arena_reset(Arena *arena) { arena_rewind(arena, (ArenaMark){0}); }

ArenaMark arena_mark(const Arena *arena) {
    return (ArenaMark){arena->current, arena->offset, arena->used};
}

void arena_rewind(Arena *arena, ArenaMark mark) {
    for (; arena->mappings && arena->mappings->used > mark.used;
         arena->mappings = arena->mappings->previous)
        munmap(arena->mappings->start, arena->mappings->size);
    while (arena->current && arena->current != mark.chunk) {
        Chunk *chunk = arena->current;
        arena->current = chunk->previous;
        if (chunk->size != CHUNK_SIZE || arena->spare_count == SPARE_CHUNKS) {
            free(chunk);
            continue;
        }
        ASAN_POISON_MEMORY_REGION(chunk->data, chunk->size);
        chunk->previous = arena->spare;
        arena->spare = chunk;
        arena->spare_count++;
    }
    if (arena->current)
        ASAN_POISON_MEMORY_REGION(arena->current->data + mark.offset,
                                  arena->current->size - mark.offset);
    arena->offset = mark.offset;
    arena->used = mark.used;
}

static bool add_chunk(Arena *arena, size_t size) {
    Chunk *chunk = arena->spare;
    if (chunk && size <= CHUNK_SIZE) {
        arena->spare = chunk->previous;
        arena->spare_count--;
    } else {
        size = GREATER(size, CHUNK_SIZE);
        chunk =
            size > CHUNK_SIZE ? pages_allocate(sizeof *chunk + size) : malloc(sizeof *chunk + size);
        if (!chunk)
            return false;
        chunk->size = size;
        ASAN_POISON_MEMORY_REGION(chunk->data, size);
    }
    chunk->previous = arena->current;
    arena->current = chunk;
    arena->offset = 0;
    return true;
}

static void *allocate(Arena *arena, size_t count, size_t size, size_t budget) {
    size_t bytes = 0;
    if (!checked_multiply(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return NULL;
    // At least one spare byte follows, which AddressSanitizer guards.
    size_t padded = (bytes / ALIGNMENT + 1) * ALIGNMENT;
    if (arena->used > budget || padded > budget - arena->used)
        return NULL;
    bool fits = arena->current && padded <= arena->current->size - arena->offset;
    if (!fits && !add_chunk(arena, padded))
        return NULL;
    void *memory = arena->current->data + arena->offset;
    arena->offset += padded;
    arena->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    // A large chunk is always fresh, and its pages cost nothing until they are used.
    return !fits && padded > CHUNK_SIZE ? memory : memset(memory, 0, bytes);
}

void *arena_try_allocate(Arena *arena, size_t count, size_t size) {
    return allocate(arena, count, size, arena->budget);
}

void *arena_allocate(Arena *arena, size_t count, size_t size) {
    void *memory = allocate(arena, count, size, UNLIMITED);
    if (!memory)
        exhausted();
    return memory;
}

void *arena_map(Arena *arena, int file, uint64_t offset, size_t size) {
    size_t lead = offset % (size_t)getpagesize();
    char *start = mmap(NULL, lead + size, PROT_READ, MAP_PRIVATE, file, (off_t)(offset - lead));
    if (start == MAP_FAILED)
        return NULL;
    Mapping *mapping = NEW(arena, Mapping);
    *mapping = (Mapping){
        .previous = arena->mappings, .start = start, .size = lead + size, .used = arena->used};
    arena->mappings = mapping;
    return start + lead;
}

void *arena_copy(Arena *arena, const void *source, size_t size) {
    void *copy = arena_allocate(arena, size + 1, 1);
    return size ? memcpy(copy, source, size) : copy;
}

char *arena_string(Arena *arena, const char *text) { return arena_copy(arena, text, strlen(text)); }

char *arena_format(Arena *arena, const char *format, ...) {
    char brief[128];
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(brief, sizeof brief, format, arguments);
    va_end(arguments);
    if (length < sizeof brief)
        return arena_copy(arena, brief, length);
    char *text = arena_allocate(arena, length + 1, 1);
    va_start(arguments, format);
    vsnprintf(text, length + 1, format, arguments);
    va_end(arguments);
    return text;
}

Bytes bytes_of_string(const char *text) { return (Bytes){(const uint8_t *)text, strlen(text)}; }

bool bytes_equal(Bytes a, Bytes b) {
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

bool string_equal(const char *a, const char *b) { return a && b ? strcmp(a, b) == 0 : a == b; }
