#include "reports/conformance.h"
#include "reports/markup.h"

#include "support/files.h"
#include "support/text.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

static const char *const RESULT_NAMES[RESULT_COUNT] = {"passed", "failed", "unsupported"};

static ElementType first_element_type(ValueInfos infos) {
    const ValueType *type = infos.count ? infos.items->type : NULL;
    while (type && type->item)
        type = type->item;
    return type ? type->element : TYPE_UNDEFINED;
}

void case_result_classify(Arena *arena, const Model *model, CaseResult *result) {
    const Graph *graph = &model->graph;
    const Node *only = graph->nodes.items;
    FOR_EACH (node, graph->nodes) {
        if (only && node_is(only, "Constant"))
            only = node;
        else if (only && !node_is(node, "Constant") && !string_equal(node->op, only->op))
            only = NULL;
    }
    result->op = only && graph->nodes.count ? arena_string(arena, only->op) : NULL;
    result->type = first_element_type(graph->inputs.count ? graph->inputs : graph->outputs);
    result->opset = opsets_default_version(model->opsets);
}

static int compare_cells(const void *first, const void *second) {
    const MatrixCell *a = first, *b = second;
    int order = strcmp(a->backend, b->backend);
    order = order ? order : strcmp(a->op, b->op);
    order = order ? order : (int)a->type - (int)b->type;
    return order ? order : a->opset - b->opset;
}

Matrix conformance_matrix(Arena *arena, CaseResults results) {
    Matrix singles = {0}, matrix = {0};
    FOR_EACH (result, results) {
        MatrixCell cell = {result->backend, result->op ? result->op : "(several)", result->type,
                           result->opset};
        cell.counts[result->kind] = 1;
        LIST_PUSH(arena, singles, cell);
    }
    if (singles.count)
        qsort(singles.items, singles.count, sizeof *singles.items, compare_cells);
    FOR_EACH (cell, singles) {
        MatrixCell *last = matrix.count ? &matrix.items[matrix.count - 1] : NULL;
        if (!last || compare_cells(last, cell) != 0) {
            LIST_PUSH(arena, matrix, *cell);
            continue;
        }
        for (size_t kind = 0; kind < RESULT_COUNT; kind++)
            last->counts[kind] += cell->counts[kind];
    }
    return matrix;
}

json_t *matrix_json(Matrix matrix) {
    json_t *list = json_array();
    FOR_EACH (cell, matrix) {
        json_t *object =
            json_pack("{so so ss si}", "backend", json_text(cell->backend), "op",
                      json_text(cell->op), "type", type_name(cell->type), "opset", cell->opset);
        for (size_t kind = 0; kind < RESULT_COUNT; kind++)
            json_object_set_new(object, RESULT_NAMES[kind],
                                json_integer((json_int_t)cell->counts[kind]));
        json_array_append_new(list, object);
    }
    return list;
}

json_t *results_json(CaseResults results) {
    json_t *list = json_array();
    FOR_EACH (result, results)
        json_array_append_new(list,
                              json_pack("{so so ss so}", "name", json_text(result->name), "backend",
                                        json_text(result->backend), "result",
                                        result->shared ? "shared" : RESULT_NAMES[result->kind],
                                        "message", json_text(result->message)));
    return list;
}

const char *results_junit(Arena *arena, CaseResults results, const char *suite) {
    static const JunitKind KINDS[RESULT_COUNT] = {JUNIT_PASSED, JUNIT_FAILED, JUNIT_SKIPPED};
    Junit junit = {{arena}};
    FOR_EACH (result, results)
        junit_add(
            &junit,
            arena_format(arena, "%s.%s", result->backend, result->op ? result->op : "several"),
            result->name, result->seconds, result->shared ? JUNIT_SKIPPED : KINDS[result->kind],
            result->message);
    return junit_finish(&junit, suite);
}
