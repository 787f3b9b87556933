#include "model/schedule.h"

#include "support/checked.h"

#include <stdlib.h>

NameMap graph_constant_names(Arena *arena, const Graph *graph) {
    NameMap constants = {.arena = arena};
    FOR_EACH (initializer, graph->initializers)
        name_map_add(&constants, initializer->name);
    FOR_EACH (node, graph->nodes) {
        Names reads = node_reads(arena, node);
        bool constant = true;
        FOR_EACH (name, reads)
            constant = constant && name_map_get(&constants, *name);
        FOR_EACH (name, node->outputs)
            if (constant && **name)
                name_map_add(&constants, *name);
    }
    return constants;
}

typedef struct {
    size_t needed_at, index;
} Slot;

static int compare_slots(const void *first, const void *second) {
    const Slot *a = first, *b = second;
    if (a->needed_at != b->needed_at)
        return a->needed_at < b->needed_at ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

Nodes graph_constants_last(Arena *arena, const Graph *graph) {
    size_t count = graph->nodes.count;
    NameMap constants = graph_constant_names(arena, graph), first_readers = {.arena = arena};
    Slot *slots = NEW_ARRAY(arena, Slot, count);
    for (size_t i = count; i-- > 0;) {
        const Node *node = &graph->nodes.items[i];
        slots[i] = (Slot){count, i};
        FOR_EACH (name, node->outputs) {
            const Slot *reader = name_map_get(&first_readers, *name);
            if (**name && !name_map_get(&constants, *name))
                slots[i].needed_at = i;
            else if (reader)
                slots[i].needed_at = LESSER(slots[i].needed_at, reader->needed_at);
        }
        Names reads = node_reads(arena, node);
        FOR_EACH (name, reads) {
            const Slot *reader = name_map_get(&first_readers, *name);
            if (!reader || slots[i].needed_at < reader->needed_at)
                name_map_set(&first_readers, *name, &slots[i]);
        }
    }
    qsort(slots, count, sizeof *slots, compare_slots);
    Nodes nodes = {NEW_ARRAY(arena, Node, count), count, count};
    for (size_t i = 0; i < count; i++)
        nodes.items[i] = graph->nodes.items[slots[i].index];
    return nodes;
}

const Names *nodes_endings(Arena *arena, Nodes nodes, ValueInfos kept) {
    Names *endings = NEW_ARRAY(arena, Names, nodes.count);
    NameMap last = {.arena = arena};
    for (size_t i = 0; i < nodes.count; i++) {
        Names reads = node_reads(arena, &nodes.items[i]);
        FOR_EACH (name, reads)
            name_map_set(&last, *name, &endings[i]);
        FOR_EACH (name, nodes.items[i].outputs)
            name_map_set(&last, *name, &endings[i]);
    }
    FOR_EACH (info, kept)
        name_map_set(&last, info->name, NULL);
    FOR_EACH (node, nodes) {
        FOR_EACH (name, node->outputs) {
            Names *ending = **name ? name_map_get(&last, *name) : NULL;
            if (ending)
                LIST_PUSH(arena, *ending, *name);
        }
    }
    return endings;
}
