#include "model/feeds.h"

NameMap feeds_index(Arena *arena, Feeds feeds) {
    NameMap index = {.arena = arena};
    for (size_t i = feeds.count; i-- > 0;)
        name_map_set(&index, feeds.items[i].name, &feeds.items[i].value);
    return index;
}

const Value *feeds_find(Feeds feeds, const char *name) {
    FOR_EACH (feed, feeds)
        if (string_equal(feed->name, name))
            return &feed->value;
    return NULL;
}

ValueInfos graph_required_inputs(Arena *arena, const Graph *graph) {
    NameMap initialized = {.arena = arena};
    FOR_EACH (initializer, graph->initializers)
        name_map_add(&initialized, initializer->name);
    ValueInfos required = {0};
    FOR_EACH (input, graph->inputs)
        if (!name_map_get(&initialized, input->name))
            LIST_PUSH(arena, required, *input);
    return required;
}
