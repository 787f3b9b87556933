#include "model/editing.h"

NameMap graph_prune_nodes(Arena *arena, Graph *graph) {
    NameMap needed = {.arena = arena};
    FOR_EACH (output, graph->outputs)
        name_map_add(&needed, output->name);
    size_t count = graph->nodes.count, first_kept = count;
    for (size_t i = count; i-- > 0;) {
        const Node *node = &graph->nodes.items[i];
        bool used = false;
        FOR_EACH (name, node->outputs)
            used = used || name_map_get(&needed, *name);
        if (!used)
            continue;
        Names reads = node_reads(arena, node);
        FOR_EACH (name, reads)
            name_map_add(&needed, *name);
        graph->nodes.items[--first_kept] = *node;
    }
    if (count)
        graph->nodes =
            (Nodes){graph->nodes.items + first_kept, count - first_kept, count - first_kept};
    return needed;
}

void graph_return_all(Arena *arena, Graph *graph) {
    graph->outputs = (ValueInfos){0};
    FOR_EACH (node, graph->nodes)
        FOR_EACH (name, node->outputs)
            if (**name && !node_is(node, "Constant"))
                LIST_PUSH(arena, graph->outputs, (ValueInfo){*name});
}

#define KEEP_NEEDED(list, needed)                 \
    do {                                          \
        size_t kept = 0;                          \
        FOR_EACH (each, list)                     \
            if (name_map_get(needed, each->name)) \
                (list).items[kept++] = *each;     \
        (list).count = kept;                      \
    } while (0)

void graph_prune(Arena *arena, Graph *graph) {
    NameMap needed = graph_prune_nodes(arena, graph);
    KEEP_NEEDED(graph->inputs, &needed);
    KEEP_NEEDED(graph->initializers, &needed);
    KEEP_NEEDED(graph->annotations, &needed);
}

static void rename_one(const NameMap *names, const char **name) {
    const char *renamed = name_map_get(names, *name);
    *name = renamed ? renamed : *name;
}

void graph_rename(Arena *arena, Graph *graph, const NameMap *names) {
    FOR_EACH (info, graph->inputs)
        rename_one(names, &info->name);
    FOR_EACH (info, graph->outputs)
        rename_one(names, &info->name);
    FOR_EACH (info, graph->annotations)
        rename_one(names, &info->name);
    FOR_EACH (initializer, graph->initializers)
        rename_one(names, &initializer->name);
    FOR_EACH (node, graph->nodes) {
        FOR_EACH (name, node->inputs)
            rename_one(names, name);
        FOR_EACH (name, node->outputs)
            rename_one(names, name);
        FOR_EACH (attribute, node->attributes) {
            if (attribute->kind != ATTRIBUTE_GRAPH || attribute->reference)
                continue;
            Graph body = graph_copy(arena, attribute->graph);
            graph_rename(arena, &body, names);
            attribute->graph = CLONE(arena, &body);
        }
    }
}
