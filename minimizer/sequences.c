// The pass that shortens the sequences that are fed, and shrinks their items.
#include "minimizer/reducer.h"
#include "support/checked.h"

#include <string.h>

// The draft's own copy of a fed sequence, or NULL if the feed is none.
static Value *own_sequence(Draft *draft, size_t feed) {
    Value *value = &draft->feeds.items[feed].value;
    LIST_DETACH(draft->arena, value->items);
    if (value->kind == VALUE_OPTIONAL && value->items.count) {
        value = value->items.items;
        LIST_DETACH(draft->arena, value->items);
    }
    return value->kind == VALUE_SEQUENCE ? value : NULL;
}

static bool try_without_item(Reducer *reducer, size_t feed, size_t item) {
    Draft draft = reducer_draft(reducer);
    LIST_ERASE(own_sequence(&draft, feed)->items, item);
    return reducer_try(reducer, &draft);
}

static const ValueType *with_open_extent(Arena *arena, const ValueType *type, int axis) {
    ValueType *open = CLONE(arena, type);
    if (type->item)
        open->item = with_open_extent(arena, type->item, axis);
    else if (type->has_shape && axis < type->shape.rank)
        open->shape.dims[axis] = UNKNOWN_DIM;
    return open;
}

// Each item keeps its first slice along the axis.
static void try_thinner(Reducer *reducer, size_t feed, int axis) {
    Draft draft = reducer_draft(reducer);
    Value *sequence = own_sequence(&draft, feed);
    FOR_EACH (item, sequence->items) {
        const Tensor *old = item->tensor;
        if (!old || axis >= old->shape.rank || old->shape.dims[axis] < 2)
            continue;
        Shape shape = old->shape;
        shape.dims[axis] = 1;
        Tensor *thin = tensor_create(draft.arena, old->type, &shape);
        size_t size = type_size(old->type), row = shape_span(&shape, axis + 1, shape.rank) * size;
        for (size_t at = 0; thin && at < thin->count * size; at += row)
            memcpy((char *)thin->data + at,
                   (const char *)old->data + at * (size_t)old->shape.dims[axis], row);
        item->tensor = thin ? thin : old;
    }
    FOR_EACH (input, draft.model.graph.inputs)
        if (string_equal(input->name, draft.feeds.items[feed].name))
            input->type = with_open_extent(draft.arena, input->type, axis);
    FOR_EACH (output, draft.model.graph.outputs)
        if (output->type && output->type->item)
            output->type = with_open_extent(draft.arena, output->type, axis);
    reducer_try(reducer, &draft);
}

static const Value *fed_sequence(Reducer *reducer, size_t feed) {
    Draft draft = draft_of(reducer->arena, &reducer->best, 0);
    return feed < draft.feeds.count && !reducer->stopped ? own_sequence(&draft, feed) : NULL;
}

void shrink_sequences(Reducer *reducer) {
    for (size_t feed = 0; feed < reducer->best.sets.items->inputs.count; feed++) {
        const Value *sequence = fed_sequence(reducer, feed);
        // An empty sequence is an oddity, so one item stays.
        for (size_t item = sequence ? sequence->items.count : 0;
             item-- > 0 && sequence && sequence->items.count > 1;)
            if (try_without_item(reducer, feed, item))
                sequence = fed_sequence(reducer, feed);
        const Tensor *first =
            sequence && sequence->items.count ? sequence->items.items->tensor : NULL;
        for (int axis = 0; first && axis < first->shape.rank && fed_sequence(reducer, feed); axis++)
            if (first->shape.dims[axis] > 1)
                try_thinner(reducer, feed, axis);
    }
}
