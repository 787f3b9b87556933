#include "minimizer/table_lists.h"

#include <fnmatch.h>
#include <glib.h>
#include <string.h>

static bool matches(const Attribute *attribute, const char *globs) {
    g_auto(GStrv) patterns = g_strsplit(globs, " ", -1);
    for (char **pattern = patterns; *pattern; pattern++)
        if (fnmatch(*pattern, attribute->name, 0) == 0)
            return attribute_elements(attribute).count;
    return false;
}

Tensor node_list(const Node *node, const char *globs) {
    FOR_EACH (attribute, node->attributes)
        if (matches(attribute, globs))
            return attribute_elements(attribute);
    return (Tensor){0};
}

static Tensor *elements_kept(Arena *arena, const Tensor *old, const bool *kept) {
    size_t size = type_size(old->type);
    Tensor left = {.type = old->type, .data = arena_allocate(arena, old->count, size)};
    for (size_t i = 0; i < old->count; i++)
        if (kept[i])
            memcpy((char *)left.data + left.count++ * size, (const char *)old->data + i * size,
                   size);
    left.shape = SHAPE((int64_t)left.count);
    return CLONE(arena, &left);
}

Tensor *elements_cut(Arena *arena, const Tensor *old, size_t extent, size_t inner, Stretch gone) {
    bool *kept = NEW_ARRAY(arena, bool, old->count);
    for (size_t i = 0; i < old->count; i++)
        kept[i] = !stretch_has(gone, i / inner % extent);
    return elements_kept(arena, old, kept);
}

// The official checker refuses an attribute that is an empty list.
static void drop_empty_lists(Node *node) {
    for (size_t i = node->attributes.count; i-- > 0;) {
        Tensor list = attribute_elements(&node->attributes.items[i]);
        if (list.type && !list.count)
            LIST_ERASE(node->attributes, i);
    }
}

void lists_keep(Arena *arena, Node *node, const char *globs, const bool *kept, size_t count) {
    FOR_EACH (attribute, node->attributes) {
        Tensor old = attribute_elements(attribute);
        if (matches(attribute, globs) && old.count == count)
            attribute_set_elements(attribute, elements_kept(arena, &old, kept));
    }
    drop_empty_lists(node);
}

void lists_cut(Arena *arena, Node *node, const char *globs, size_t extent, size_t inner,
               Stretch gone) {
    FOR_EACH (attribute, node->attributes) {
        Tensor old = attribute_elements(attribute);
        if (matches(attribute, globs) && extent && inner && old.count % (extent * inner) == 0)
            attribute_set_elements(attribute, elements_cut(arena, &old, extent, inner, gone));
    }
    drop_empty_lists(node);
}

int64_t *list_to_change(Arena *arena, Node *node, const char *globs) {
    FOR_EACH (attribute, node->attributes) {
        if (attribute->kind != ATTRIBUTE_INTS || !matches(attribute, globs))
            continue;
        int64_t *own =
            arena_copy(arena, attribute->integers.items, attribute->integers.count * sizeof *own);
        attribute->integers.items = own;
        return own;
    }
    return NULL;
}

void list_close_gap(Arena *arena, Node *node, const char *globs, Stretch gone) {
    int64_t *entries = list_to_change(arena, node, globs);
    for (size_t i = 0, count = entries ? node_list(node, globs).count : 0; i < count; i++)
        if (entries[i] >= (int64_t)gone.from)
            entries[i] =
                entries[i] < (int64_t)gone.to ? 0 : entries[i] - (int64_t)(gone.to - gone.from);
}

void lists_to_float32(Arena *arena, Node *node, ElementType from) {
    FOR_EACH (attribute, node->attributes) {
        Tensor old = attribute_elements(attribute);
        if (attribute->kind != ATTRIBUTE_TENSOR || old.type != from || !type_is_float(from))
            continue;
        Tensor *list = tensor_create(arena, TYPE_FLOAT32, &old.shape);
        for (size_t i = 0; list && i < list->count; i++)
            tensor_set(list, i, tensor_get(&old, i));
        const char *suffix = strstr(attribute->name, "_as_tensor");
        if (list && suffix)
            *attribute =
                (Attribute){arena_copy(arena, attribute->name, (size_t)(suffix - attribute->name)),
                            ATTRIBUTE_FLOATS};
        if (list)
            attribute_set_elements(attribute, list);
    }
}

void lists_extend(Arena *arena, Node *node, const char *globs, size_t count) {
    FOR_EACH (attribute, node->attributes) {
        Tensor old = attribute_elements(attribute);
        Tensor *longer = matches(attribute, globs)
                             ? tensor_create(arena, old.type, &SHAPE((int64_t)(old.count + count)))
                             : NULL;
        if (!longer)
            continue;
        size_t size = type_size(old.type);
        memcpy(mempcpy(longer->data, old.data, old.count * size), old.data, count * size);
        attribute_set_elements(attribute, longer);
    }
}

void list_replace(Node *node, const char *glob, const char *name, const Tensor *list) {
    FOR_EACH (attribute, node->attributes) {
        if (!matches(attribute, glob))
            continue;
        *attribute = (Attribute){name, list->type == TYPE_STRING  ? ATTRIBUTE_STRINGS
                                       : list->type == TYPE_INT64 ? ATTRIBUTE_INTS
                                                                  : ATTRIBUTE_FLOATS};
        attribute_set_elements(attribute, list);
    }
}

bool elements_are_same(const Tensor *a, size_t i, const Tensor *b, size_t k) {
    return a->type == TYPE_STRING ? bytes_equal(tensor_texts(a)[i], tensor_texts(b)[k])
                                  : tensor_get_bits(a, i) == tensor_get_bits(b, k);
}
