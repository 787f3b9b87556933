#include "oracle/holdings.h"

#include "support/pages.h"

#include <glib.h>

enum { SMALL_BYTES = 1024 };

typedef struct {
    void *data;
    size_t bytes, holders;
    bool in_arena;
} Array;

struct Holdings {
    Arena *arena;
    bool keeps_all;
    size_t bytes;
    GHashTable *arrays; // by their data
    GPtrArray *fresh;   // the data of those that were made since the last sweep
};

static void array_free(void *freed) {
    Array *array = freed;
    if (!array->in_arena)
        free(array->data);
    g_free(array);
}

Holdings *holdings_create(Arena *arena, bool keeps_all) {
    Holdings holdings = {.arena = arena,
                         .keeps_all = keeps_all,
                         .arrays = g_hash_table_new_full(NULL, NULL, NULL, array_free),
                         .fresh = g_ptr_array_new()};
    return CLONE(arena, &holdings);
}

void holdings_destroy(Holdings *holdings) {
    g_hash_table_unref(holdings->arrays);
    g_ptr_array_unref(holdings->fresh);
}

void *holdings_allocate(Holdings *holdings, size_t count, size_t size) {
    Array array = {.bytes = count * size, .holders = 1, .in_arena = holdings->keeps_all};
    array.data = array.in_arena ? arena_try_allocate(holdings->arena, count, size)
                                : pages_allocate(array.bytes + 1);
    if (!array.data)
        return NULL;
    holdings->bytes += array.bytes;
    Array *listed = g_new(Array, 1);
    *listed = array;
    g_hash_table_insert(holdings->arrays, array.data, listed);
    g_ptr_array_add(holdings->fresh, array.data);
    return array.data;
}

static void let_go(Holdings *holdings, const void *data) {
    Array *array = g_hash_table_lookup(holdings->arrays, data);
    if (!array || array->in_arena || --array->holders)
        return;
    holdings->bytes -= array->bytes;
    g_hash_table_remove(holdings->arrays, data);
}

void holdings_sweep(Holdings *holdings) {
    for (size_t i = 0; i < holdings->fresh->len; i++)
        let_go(holdings, holdings->fresh->pdata[i]);
    g_ptr_array_set_size(holdings->fresh, 0);
}

size_t holdings_bytes(const Holdings *holdings) { return holdings->bytes; }

Allowed *holdings_keep(Holdings *holdings, const Allowed *value) {
    Arena *arena = holdings->arena;
    Allowed *kept = CLONE(arena, value);
    LIST_DETACH(arena, kept->items);
    FOR_EACH (item, kept->items)
        *item = holdings_keep(holdings, *item);
    if (!value->concrete)
        return kept;
    // Elements that are in no array are the model's, unless they are the few of an attribute.
    Array *array = g_hash_table_lookup(holdings->arrays, value->concrete->data);
    bool copied =
        value->type == TYPE_STRING || value->count * type_size(value->type) <= SMALL_BYTES;
    kept->concrete = copied ? tensor_clone(arena, value->concrete) : CLONE(arena, value->concrete);
    if (array && !copied)
        array->holders++;
    return kept;
}

void holdings_release(Holdings *holdings, Allowed *value, bool still_wanted) {
    FOR_EACH (item, value->items)
        holdings_release(holdings, (Allowed *)*item, still_wanted);
    const Tensor *tensor = value->concrete;
    if (holdings->keeps_all || !tensor || !g_hash_table_contains(holdings->arrays, tensor->data))
        return;
    value->concrete = still_wanted ? tensor_clone(holdings->arena, tensor) : NULL;
    let_go(holdings, tensor->data);
}
