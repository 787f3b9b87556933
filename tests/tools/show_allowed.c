// show-allowed PROFILE CASE...: prints what the oracle allows for each case, as a line of JSON.
#include "corpus/case_folder.h"
#include "model/onnx_file.h"
#include "oracle/interpreter.h"
#include "oracle/judge.h"

#include <jansson.h>
#include <stdio.h>

static json_t *number(Arena *arena, Number value) {
    return json_string(arena_format(arena, "%.21Lg", value));
}

static json_t *show_cell(Arena *arena, ElementType type, Cell cell) {
    json_t *nominal = cell.is_text ? json_stringn((const char *)cell.text->data, cell.text->size)
                                   : number(arena, cell.nominal);
    return json_pack("[o?oobbbs?]", nominal, number(arena, cell.low), number(arena, cell.high),
                     cell.nan, cell.open, cell_is_tight(type, cell),
                     cell.rule ? cell.rule->id : NULL);
}

static json_t *show_value(Arena *arena, const Allowed *allowed, bool with_cells) {
    json_t *shape = json_array(), *cells = json_array(), *items = json_array();
    for (int axis = 0; axis < allowed->shape.rank; axis++)
        json_array_append_new(shape, json_integer(allowed->shape.dims[axis]));
    for (size_t i = 0; with_cells && i < allowed->count; i++)
        json_array_append_new(cells, show_cell(arena, allowed->type, allowed_get(allowed, i)));
    FOR_EACH (item, allowed->items)
        json_array_append_new(items, show_value(arena, *item, with_cells));
    Tightness tightness = allowed_tightness(allowed);
    return json_pack("{ss so so so ss? sI sI}", "type", type_name(allowed->type), "shape", shape,
                     "cells", cells, "items", items, "doubt",
                     allowed->doubt ? allowed->doubt->id : NULL, "elements",
                     (json_int_t)tightness.elements, "tight", (json_int_t)tightness.tight);
}

// Stored outputs are judged, and compared with the nominal values, instead of listing the cells.
static json_t *show_case(Arena *arena, const Profile *profile, const Case *test_case) {
    static const char *const STATUSES[] = {"done", "invalid", "beyond"};
    const DataSet *set = test_case->sets.items;
    const Evaluation *evaluation = evaluate(arena, profile, &test_case->model, set->inputs);
    json_t *outputs = json_array();
    Symptom outside = SYMPTOM_NONE, unlike = SYMPTOM_NONE;
    for (size_t i = 0; i < evaluation->outputs.count; i++) {
        const Allowed *allowed = evaluation->outputs.items[i];
        json_array_append_new(outputs, show_value(arena, allowed, !set->outputs.count));
        if (!set->outputs.count)
            continue;
        Value nominal = allowed_nominal(arena, allowed);
        outside = outside ? outside : judge_value(allowed, &set->outputs.items[i]).symptom;
        unlike = unlike ? unlike
                        : compare_values(&set->outputs.items[i], &nominal, (Allowance){1e-3, 1e-7},
                                         NULL, ALL_ELEMENTS)
                              .symptom;
    }
    return json_pack("{ss ss ss? so ss? ss?}", "status", STATUSES[evaluation->status], "problem",
                     evaluation->problem.message, "excuse",
                     evaluation->excuse ? evaluation->excuse->id : NULL, "outputs", outputs,
                     "stored_outside", symptom_name(outside), "stored_unlike_nominal",
                     symptom_name(unlike));
}

int main(int argc, char **argv) {
    Arena *arena = arena_create(MAX_CASE_BYTES);
    const Profile *profile = NULL;
    Error error = {"usage: show-allowed PROFILE CASE..."};
    bool shown = argc > 2 && profile_load(arena, argv[1], &profile, &error);
    ArenaMark mark = arena_mark(arena);
    for (int i = 2; shown && i < argc; i++) {
        arena_rewind(arena, mark);
        Case test_case;
        shown = case_read(arena, argv[i], &test_case, &error) &&
                (test_case.sets.count || FAIL(&error, "%s has no inputs", argv[i]));
        if (shown) {
            json_t *line = show_case(arena, profile, &test_case);
            json_dumpf(line, stdout, JSON_COMPACT);
            putchar('\n');
            json_decref(line);
        }
    }
    if (!shown)
        fprintf(stderr, "%s\n", error.message);
    arena_destroy(arena);
    return !shown;
}
