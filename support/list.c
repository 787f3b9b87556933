#include "support/list.h"

#include "support/checked.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *list_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size) {
    if (count < *capacity)
        return items;
    *capacity = GREATER(2 * count, 4);
    void *grown = arena_allocate(arena, *capacity, item_size);
    return count ? memcpy(grown, items, count * item_size) : grown;
}

void list_erase(void *items, size_t *count, size_t index, size_t item_size) {
    char *gap = (char *)items + index * item_size;
    --*count;
    memmove(gap, gap + item_size, (*count - index) * item_size);
}

bool names_contain(Names names, const char *name) {
    FOR_EACH (each, names)
        if (string_equal(*each, name))
            return true;
    return false;
}

bool names_contain_all(Names names, Names wanted) {
    FOR_EACH (name, wanted)
        if (!names_contain(names, *name))
            return false;
    return true;
}

void names_add_once(Arena *arena, Names *names, const char *name) {
    if (!names_contain(*names, name))
        LIST_PUSH(arena, *names, name);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void names_sort(Names names) {
    if (names.count)
        qsort(names.items, names.count, sizeof *names.items, compare_names);
}

char *names_join(Arena *arena, Names names, const char *separator) {
    Buffer joined = {.arena = arena};
    for (size_t i = 0; i < names.count; i++)
        buffer_format(&joined, "%s%s", i ? separator : "", names.items[i]);
    return joined.data ? joined.data : arena_string(arena, "");
}

Names names_split(Arena *arena, const char *text, const char *separators) {
    Names parts = {0};
    while (*text) {
        text += strspn(text, " ");
        size_t span = strcspn(text, separators), length = span;
        while (length && text[length - 1] == ' ')
            length--;
        if (length)
            LIST_PUSH(arena, parts, arena_copy(arena, text, length));
        text += span + (text[span] != 0);
    }
    return parts;
}

static char *make_room(Buffer *buffer, size_t size) {
    if (!buffer->data || size >= buffer->capacity - buffer->size) {
        buffer->capacity = GREATER(2 * buffer->capacity, buffer->size + size + 64);
        char *grown = arena_allocate(buffer->arena, buffer->capacity, 1);
        if (buffer->data)
            memcpy(grown, buffer->data, buffer->size);
        buffer->data = grown;
    }
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

void buffer_append(Buffer *buffer, const void *data, size_t size) {
    if (size)
        memcpy(make_room(buffer, size), data, size);
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    char brief[512];
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(brief, sizeof brief, format, arguments);
    va_end(arguments);
    if (length < sizeof brief) {
        buffer_append(buffer, brief, length);
        return;
    }
    va_start(arguments, format);
    vsnprintf(make_room(buffer, length), length + 1, format, arguments);
    va_end(arguments);
}

const char *buffer_text(const Buffer *buffer) { return buffer->data ? buffer->data : ""; }

Bytes buffer_bytes(const Buffer *buffer) {
    return (Bytes){(const uint8_t *)buffer_text(buffer), buffer->size};
}
