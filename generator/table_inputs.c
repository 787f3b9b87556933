// Exporters slice and join columns in many ways. So each column is filled with a mark of its own,
// and the nodes that only move values are run, to see which table each mark comes to.
#include "generator/table_inputs.h"

#include "generator/values.h"
#include "model/attribute_lists.h"
#include "model/map.h"
#include "model/node_attributes.h"
#include "model/onnx_file.h"
#include "oracle/interpreter.h"
#include "oracle/rounding.h"
#include "support/text.h"

// Marks are whole numbers that float32 holds, and that a model is unlikely to make itself.
enum { FIRST_MARK = 0x765432, MOST_COLUMNS = 1 << 20 };

static const char MOVERS[] =
    "ArrayFeatureExtractor Cast Concat Constant FeatureVectorizer Flatten Gather "
    "Identity Imputer Reshape Slice Split Squeeze Unsqueeze";

// The first of some list attributes that is set, as a tensor. Its count is zero if none is.
static Tensor list_among(const Node *node, const char *names) {
    FOR_EACH (attribute, node->attributes) {
        if (!attribute->reference && word_is_among(attribute->name, names))
            return attribute_elements(attribute);
    }
    return (Tensor){0};
}

bool draw_map_input(Arena *arena, const Graph *graph, const ValueInfo *input, Choices *choices,
                    Value *map) {
    enum { USUAL_KEYS = 3 };
    const ValueType *type = input->type;
    if (!type_set_has(REAL_TYPES, type->item->element))
        return false;
    Tensor known = {0};
    int64_t count = USUAL_KEYS;
    FOR_EACH (node, graph->nodes) {
        if (!string_equal(node_input(node, 0), input->name))
            continue;
        known = list_among(node, "int64_vocabulary string_vocabulary");
        if (string_equal(node_string(node, "map_form"), "SPARSE"))
            count = LESSER(count, GREATER(node_int(node, "max_map"), 0));
    }
    Tensor *keys = known.type == type->element ? tensor_clone(arena, &known)
                                               : tensor_create(arena, type->element, &SHAPE(count));
    for (size_t i = 0; keys && known.type != type->element && i < keys->count; i++) {
        if (keys->type == TYPE_STRING)
            tensor_texts(keys)[i] = bytes_of_string(arena_format(arena, "%zu", i));
        else
            tensor_set(keys, i, i);
    }
    Tensor *values = keys ? tensor_create(arena, type->item->element, &keys->shape) : NULL;
    if (!values)
        return false;
    // Every reader takes a string that spells an integer.
    for (size_t i = 0; values->type == TYPE_STRING && i < values->count; i++)
        tensor_texts(values)[i] =
            bytes_of_string(arena_format(arena, "%d", (int)choose_below(choices, 10)));
    if (values->type != TYPE_STRING)
        draw_values(choices, (Daring){0}, (Domain){0}, values);
    if (!map_create(arena, keys, values, map))
        return false;
    if (keys->count > 1 && values->type != TYPE_STRING)
        *map = map_without(arena, map, choose_below(choices, keys->count));
    return true;
}

typedef struct {
    Tensor *tensor;
    size_t index, stride;
    Tensor categories;
    LIST(double) thresholds;
} Column;

typedef struct {
    Arena *arena;
    LIST(Column) columns;
} Probe;

static Value marked(Probe *probe, Tensor *tensor) {
    size_t width = tensor->shape.rank > 1 ? (size_t)tensor->shape.dims[tensor->shape.rank - 1] : 1,
           first = probe->columns.count;
    TypeSet markable =
        TYPES(STRING) | TYPES(INT32) | TYPES(INT64) | TYPES(FLOAT32) | TYPES(FLOAT64);
    if (!width || !type_set_has(markable, tensor->type) || width > MOST_COLUMNS - first)
        return value_of_tensor(tensor);
    for (size_t k = 0; k < width; k++)
        LIST_PUSH(probe->arena, probe->columns, (Column){tensor, k, width});
    Tensor *marks = tensor_clone(probe->arena, tensor);
    for (size_t i = 0; i < marks->count; i++) {
        size_t mark = FIRST_MARK + first + i % width;
        if (marks->type == TYPE_STRING)
            tensor_texts(marks)[i] = bytes_of_string(arena_format(probe->arena, "%zu", mark));
        else
            tensor_set(marks, i, mark);
    }
    return value_of_tensor(marks);
}

static Column *column_at(const Probe *probe, const Allowed *x, size_t index) {
    Cell cell = allowed_get(x, index);
    uint64_t spelled = 0;
    Error ignored;
    if (cell.is_text && !parse_count(arena_copy(probe->arena, cell.text->data, cell.text->size), 0,
                                     INT32_MAX, &spelled, &ignored))
        return NULL;
    Number place = (cell.is_text ? spelled : cell.nominal) - FIRST_MARK;
    return place >= 0 && place < probe->columns.count ? &probe->columns.items[(size_t)place] : NULL;
}

static void note_reader(Probe *probe, const Node *node, const Allowed *x) {
    Tensor keys = list_among(node, x->type == TYPE_STRING
                                       ? "cats_strings keys_strings keys_tensor classes_strings"
                                       : "cats_int64s keys_int64s keys_floats keys_tensor");
    for (size_t i = 0; type_set_has(REAL_TYPES, keys.type) && i < x->count; i++) {
        Column *column = column_at(probe, x, i);
        if (column && keys.count > column->categories.count &&
            (keys.type == TYPE_STRING) == (column->tensor->type == TYPE_STRING))
            column->categories = keys;
    }
    Tensor thresholds = list_among(node, "nodes_values nodes_values_as_tensor nodes_splits");
    Integers features = node_ints(node, "nodes_featureids");
    Texts modes = node_strings(node, "nodes_modes");
    for (size_t i = 0;
         type_is_float(thresholds.type) && i < LESSER(thresholds.count, features.count); i++) {
        Column *column = (uint64_t)features.items[i] < x->count
                             ? column_at(probe, x, (size_t)features.items[i])
                             : NULL;
        double threshold = (double)tensor_get(&thresholds, i);
        if (column && column->tensor->type != TYPE_STRING && fabs(threshold) < INT32_MAX &&
            !(i < modes.count && bytes_equal(modes.items[i], bytes_of_string("LEAF"))))
            LIST_PUSH(probe->arena, column->thresholds, threshold);
    }
}

// A feature is at one of its thresholds, or between two.
static void refill(const Column *column, Choices *choices) {
    Tensor *tensor = column->tensor;
    const Tensor *keys = &column->categories;
    for (size_t i = column->index; (keys->count || column->thresholds.count) && i < tensor->count;
         i += column->stride) {
        if (keys->count && keys->type == TYPE_STRING) {
            tensor_texts(tensor)[i] = tensor_texts(keys)[choose_below(choices, keys->count)];
        } else if (keys->count) {
            tensor_set(
                tensor, i,
                round_to_type(tensor->type, tensor_get(keys, choose_below(choices, keys->count))));
        } else {
            double one = column->thresholds.items[choose_below(choices, column->thresholds.count)];
            double other =
                column->thresholds.items[choose_below(choices, column->thresholds.count)];
            double reach = choose_percent(choices, 25) ? 0 : fabs(other - one) + fabs(one) / 16;
            tensor_set(tensor, i,
                       round_to_type(tensor->type, one + choose_real(choices, -1, 1) * reach));
        }
    }
}

void suit_inputs_to_tables(const Model *model, Feeds feeds, size_t first, Choices *choices) {
    const Profile *profile = NULL;
    Error ignored;
    if (!opsets_version(model->opsets, "ai.onnx.ml") || first == feeds.count)
        return;
    Probe probe = {arena_create(MAX_CASE_BYTES)};
    if (profile_load(probe.arena, "default", &profile, &ignored)) {
        LIST_DETACH(probe.arena, feeds);
        for (size_t i = first; i < feeds.count; i++)
            if (feeds.items[i].value.tensor)
                feeds.items[i].value = marked(&probe, (Tensor *)feeds.items[i].value.tensor);
        Evaluation *evaluation = evaluation_create(probe.arena, profile, model);
        evaluation->bytes_left = 256 << 20;
        evaluation_feed(evaluation, feeds);
        evaluate_graph(evaluation, &evaluation->scope,
                       &(Graph){.initializers = model->graph.initializers});
        FOR_EACH (node, model->graph.nodes) {
            const Allowed *x = evaluation_value(evaluation, node_input(node, 0));
            if (word_is_among(node->op, MOVERS))
                evaluate_node(evaluation, &evaluation->scope, node);
            else if (node_is_ml(node) && x->kind == VALUE_TENSOR)
                note_reader(&probe, node, x);
        }
    }
    FOR_EACH (column, probe.columns)
        refill(column, choices);
    arena_destroy(probe.arena);
}
