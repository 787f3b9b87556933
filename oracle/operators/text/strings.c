// Operators that join and split strings.
#include "oracle/indexing.h"
#include "oracle/operators/text/characters.h"

#include <string.h>

static const Rule WHITESPACE = {"string-whitespace", BASIS_SILENT,
                                "the text does not say what but a space is whitespace"};
static const Rule SPLIT_EMPTY = {"string-split-empty", BASIS_SILENT,
                                 "an empty string may split into one empty part or into none"};
static const Rule SPLIT_REST = {"string-split-rest", BASIS_SILENT,
                                "the rest after maxsplit may keep or lose its trailing whitespace"};

static void run_concat(Call *call) {
    const Allowed *x = call->inputs[0], *y = call->inputs[1];
    Shape shape = call_broadcast_shape(call, &x->shape, &y->shape);
    Allowed *z = call_output(call, 0, TYPE_STRING, &shape);
    const size_t *fronts = call_broadcast_offsets(call, &x->shape, &shape);
    const size_t *backs = call_broadcast_offsets(call, &y->shape, &shape);
    for (size_t i = 0; i < z->count; i++) {
        Cell front = allowed_get(x, fronts[i]), back = allowed_get(y, backs[i]);
        size_t size = front.text->size + back.text->size;
        uint8_t *joined = SCRATCH(call, uint8_t, size + 1);
        memcpy(mempcpy(joined, front.text->data, front.text->size), back.text->data,
               back.text->size);
        z->cells[i] = text_cell(call, (Bytes){joined, size}, open_rule(front.open ? front : back));
    }
}

static Bytes text_from(Bytes text, size_t start) {
    return (Bytes){text.data + start, text.size - start};
}

// The length of the run at the start that is all whitespace, or that has none.
static size_t run_length(Bytes text, bool blank) {
    size_t length = 0;
    while (length < text.size && is_blank(text.data[length]) == blank)
        length++;
    return length;
}

// These two give the number of parts, and store them if `parts` is not NULL.
static size_t split_words(Call *call, Bytes text, int64_t most_splits, Cell *parts) {
    size_t count = 0;
    for (; (text = text_from(text, run_length(text, true))).size; count++) {
        Bytes part = {text.data,
                      (int64_t)count < most_splits ? run_length(text, false) : text.size};
        if (parts)
            parts[count] =
                text_cell(call, part, is_blank(part.data[part.size - 1]) ? &SPLIT_REST : NULL);
        text = text_from(text, part.size);
    }
    return count;
}

static size_t split_at(Call *call, Bytes text, Bytes delimiter, int64_t most_splits, Cell *parts) {
    for (size_t count = 0;; count++) {
        const uint8_t *found = (int64_t)count < most_splits
                                   ? memmem(text.data, text.size, delimiter.data, delimiter.size)
                                   : NULL;
        Bytes part = {text.data, found ? (size_t)(found - text.data) : text.size};
        if (parts)
            parts[count] = text_cell(call, part, NULL);
        if (!found)
            return count + 1;
        text = text_from(text, part.size + delimiter.size);
    }
}

static size_t split(Call *call, Cell cell, Bytes delimiter, int64_t most_splits, Cell *parts) {
    call_spend(call, cell.text->size);
    if (cell.open || (!delimiter.size && has_disputed_whitespace(*cell.text)))
        call_doubt(call, cell.open ? cell.rule : &WHITESPACE);
    return delimiter.size ? split_at(call, *cell.text, delimiter, most_splits, parts)
                          : split_words(call, *cell.text, most_splits, parts);
}

static void run_split(Call *call) {
    const Allowed *x = call->inputs[0];
    const Attribute *given = node_attribute(call->node, "delimiter");
    const Attribute *limit = node_attribute(call->node, "maxsplit");
    Bytes delimiter = given ? given->text : (Bytes){0};
    int64_t most_splits = limit ? limit->integer : INT64_MAX;
    REQUIRE(call, most_splits >= 0, "maxsplit is negative");
    Allowed *counts = call_output(call, 1, TYPE_INT64, &x->shape);
    size_t width = 0;
    bool all_empty = true;
    for (size_t i = 0; i < x->count; i++) {
        Cell cell = allowed_get(x, i);
        size_t count = split(call, cell, delimiter, most_splits, NULL);
        counts->cells[i] = count && !cell.text->size ? cell_under(&SPLIT_EMPTY, cell_range(1, 0, 1))
                                                     : cell_exact(count);
        width = GREATER(width, count);
        all_empty &= !cell.text->size;
    }
    if (width && all_empty)
        call_doubt(call, &SPLIT_EMPTY);
    Shape shape = x->shape;
    call_append_dim(call, &shape, (int64_t)width);
    Allowed *parts = call_output(call, 0, TYPE_STRING, &shape);
    for (size_t i = 0; width && i < x->count; i++)
        split(call, allowed_get(x, i), delimiter, most_splits, parts->cells + i * width);
}

const Operator STRINGS_OPERATORS[] = {
    {"StringConcat", run_concat},
    {"StringSplit", run_split},
    {0},
};
