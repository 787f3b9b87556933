#include "model/structure.h"

typedef struct {
    const Node *node;
    Names reads;
    size_t next_read;
    enum { UNSEEN, WAITING, PLACED } state;
} Visit;

// Depth first with a stack of its own, since a chain may be a million nodes long.
static bool place(Arena *arena, const NameMap *producers, Visit *first, Visit **stack,
                  Nodes *sorted, Error *error) {
    size_t depth = 0;
    stack[depth++] = first;
    while (depth) {
        Visit *visit = stack[depth - 1];
        visit->state = WAITING;
        if (visit->next_read == visit->reads.count) {
            visit->state = PLACED;
            LIST_PUSH(arena, *sorted, *visit->node);
            depth--;
            continue;
        }
        const char *name = visit->reads.items[visit->next_read++];
        Visit *producer = name_map_get(producers, name);
        if (producer && producer->state == WAITING)
            return FAIL(error, "the graph has a cycle through '%s'", name);
        if (producer && producer->state == UNSEEN)
            stack[depth++] = producer;
    }
    return true;
}

bool graph_sort(Arena *arena, Graph *graph, Error *error) {
    static const Visit GIVEN = {.state = PLACED};
    size_t count = graph->nodes.count;
    Visit *visits = NEW_ARRAY(arena, Visit, count);
    NameMap producers = {.arena = arena};
    FOR_EACH (input, graph->inputs) {
        if (name_map_get(&producers, input->name))
            return FAIL(error, "input '%s' is listed twice", input->name);
        name_map_set(&producers, input->name, &GIVEN);
    }
    FOR_EACH (initializer, graph->initializers)
        name_map_set(&producers, initializer->name, &GIVEN);
    for (size_t i = 0; i < count; i++) {
        const Node *node = &graph->nodes.items[i];
        visits[i] = (Visit){node, node_reads(arena, node)};
        FOR_EACH (name, node->outputs) {
            if (**name && name_map_get(&producers, *name))
                return FAIL(error, "'%s' is defined twice", *name);
            name_map_set(&producers, *name, &visits[i]);
        }
    }
    Nodes sorted = {NEW_ARRAY(arena, Node, count), 0, count};
    Visit **stack = NEW_ARRAY(arena, Visit *, count);
    for (size_t i = 0; i < count; i++)
        if (visits[i].state == UNSEEN &&
            !place(arena, &producers, &visits[i], stack, &sorted, error))
            return false;
    graph->nodes = sorted;
    return true;
}

bool graph_check_closed(Arena *arena, const Graph *graph, Error *error) {
    Attribute body = {.kind = ATTRIBUTE_GRAPH, .graph = graph};
    Names undefined = node_reads(arena, &(Node){.attributes = {&body, 1}});
    return !undefined.count || FAIL(error, "'%s' is used but never defined", undefined.items[0]);
}
