#include "model/case.h"

#include "model/describe.h"
#include "model/map.h"
#include "model/onnx_file.h"
#include "support/files.h"
#include "support/text.h"

#include <glib.h>
#include <string.h>

// A key is "harness.input.SET.NAME", "harness.first.NAME" or "harness.earlier.N", and its value a
// message in base64.
static const char INPUT_KEY[] = "harness.input.", EARLIER_KEY[] = "harness.earlier.";
static const char FIRST_KEY[] = "harness.first.", OPTIONS_KEY[] = "harness.options";

// `bound` maps each symbol met so far to its extent.
static bool fits(const ValueType *type, const Value *value, NameMap *bound) {
    if (type->kind != value->kind)
        return false;
    if (type->kind == VALUE_MAP)
        return type->element == map_keys(value)->type &&
               type->item->element == map_values(value)->type;
    FOR_EACH (item, value->items)
        if (!fits(type->item, item, NULL))
            return false;
    if (type->kind != VALUE_TENSOR)
        return true;
    const Shape *shape = &value->tensor->shape;
    if (type->element != value->tensor->type ||
        (type->has_shape && type->shape.rank != shape->rank))
        return false;
    for (int axis = 0; axis < type->shape.rank; axis++) {
        const int64_t *declared = &type->shape.dims[axis];
        const char *symbol = bound && type->symbols ? type->symbols[axis] : NULL;
        if (symbol && name_map_get(bound, symbol))
            declared = name_map_get(bound, symbol);
        else if (symbol)
            name_map_set(bound, symbol, &shape->dims[axis]);
        if (*declared != UNKNOWN_DIM && *declared != shape->dims[axis])
            return false;
    }
    return true;
}

bool feeds_check(Arena *arena, const Graph *graph, Feeds feeds, Error *error) {
    NameMap bound = {.arena = arena}, inputs = value_infos_index(arena, graph->inputs),
            fed = feeds_index(arena, feeds);
    FOR_EACH (feed, feeds) {
        const ValueInfo *input = name_map_get(&inputs, feed->name);
        if (!input)
            return FAIL(error, "the model has no input '%s'", feed->name);
        if (!fits(input->type, &feed->value, &bound))
            return FAIL(error, "input '%s' is %s, but the model takes %s%s", feed->name,
                        describe_type_of(arena, &feed->value), describe_type(arena, input->type),
                        fits(input->type, &feed->value, NULL) ? ", with one extent for each symbol"
                                                              : "");
    }
    ValueInfos required = graph_required_inputs(arena, graph);
    FOR_EACH (input, required)
        if (!name_map_get(&fed, input->name))
            return FAIL(error, "input '%s' has no value", input->name);
    return true;
}

bool first_run_feeds(Arena *arena, const Model *model, Feeds own, Feeds *feeds) {
    if (!model->first_run)
        return false;
    bool differs = false;
    Error misfit;
    *feeds = own;
    LIST_DETACH(arena, *feeds);
    FOR_EACH (feed, *feeds) {
        const Value *first = feeds_find(model->first_run->inputs, feed->name);
        const ValueInfo *input = value_infos_find(model->graph.inputs, feed->name);
        if (first && input && fits(input->type, first, NULL)) {
            feed->value = *first;
            differs = true;
        }
    }
    return differs && feeds_check(arena, &model->graph, *feeds, &misfit);
}

static const char *to_base64(Arena *arena, Bytes bytes) {
    return arena_adopt(arena, g_base64_encode(bytes.data, bytes.data ? bytes.size : 0));
}

Bytes case_serialize(Arena *arena, const Case *test_case) {
    Model model = test_case->model;
    LIST_DETACH(arena, model.metadata);
    for (size_t set = 0; set < test_case->sets.count; set++) {
        FOR_EACH (feed, test_case->sets.items[set].inputs) {
            Bytes bytes = value_serialize(arena, &feed->value, NULL);
            LIST_PUSH(arena, model.metadata,
                      (Property){arena_format(arena, "%s%zu.%s", INPUT_KEY, set, feed->name),
                                 to_base64(arena, bytes)});
        }
    }
    for (size_t i = 0; i < test_case->earlier.count; i++)
        LIST_PUSH(arena, model.metadata,
                  (Property){arena_format(arena, "%s%zu", EARLIER_KEY, i),
                             to_base64(arena, test_case->earlier.items[i])});
    Feeds first = {0};
    if (test_case->sets.count &&
        first_run_feeds(arena, &model, test_case->sets.items->inputs, &first))
        FOR_EACH (feed, first)
            LIST_PUSH(arena, model.metadata,
                      (Property){arena_format(arena, "%s%s", FIRST_KEY, feed->name),
                                 to_base64(arena, value_serialize(arena, &feed->value, NULL))});
    if (model.options.count)
        LIST_PUSH(arena, model.metadata,
                  (Property){OPTIONS_KEY, names_join(arena, model.options, ",")});
    return model_serialize(arena, &model);
}

enum { MOST_EMPTY_SETS = 16 };

static bool extract_input(Arena *arena, Property property, const NameMap *inputs, Case *test_case,
                          Error *error) {
    char *end = NULL;
    guint64 set = g_ascii_strtoull(property.key + strlen(INPUT_KEY), &end, 10);
    const ValueInfo *input = *end == '.' ? name_map_get(inputs, end + 1) : NULL;
    // A set that overrides no initializer, of a model that needs no input, leaves no entry.
    if (!input || set > test_case->sets.count + MOST_EMPTY_SETS)
        return FAIL(error, "it names no input of the model");
    while (set >= test_case->sets.count)
        LIST_PUSH(arena, test_case->sets, (DataSet){0});
    NamedValue feed = {input->name};
    if (!value_parse(arena, bytes_from_base64(arena, property.value), input->type->kind,
                     &feed.value, NULL, error))
        return false;
    LIST_PUSH(arena, test_case->sets.items[set].inputs, feed);
    return true;
}

static bool extract_first(Arena *arena, Property property, const NameMap *inputs, DataSet *first,
                          Error *error) {
    const ValueInfo *input = name_map_get(inputs, property.key + strlen(FIRST_KEY));
    if (!input)
        return FAIL(error, "it names no input of the model");
    NamedValue feed = {input->name};
    if (!value_parse(arena, bytes_from_base64(arena, property.value), input->type->kind,
                     &feed.value, NULL, error))
        return false;
    LIST_PUSH(arena, first->inputs, feed);
    return true;
}

bool case_extract_inputs(Arena *arena, Case *test_case, Error *error) {
    Model *model = &test_case->model;
    size_t kept = 0;
    NameMap inputs = value_infos_index(arena, model->graph.inputs);
    DataSet *first = NEW(arena, DataSet);
    FOR_EACH (property, model->metadata) {
        bool read = true;
        if (g_str_has_prefix(property->key, EARLIER_KEY))
            LIST_PUSH(arena, test_case->earlier, bytes_from_base64(arena, property->value));
        else if (string_equal(property->key, OPTIONS_KEY))
            model->options = names_split(arena, property->value, ",");
        else if (g_str_has_prefix(property->key, FIRST_KEY))
            read = extract_first(arena, *property, &inputs, first, error);
        else if (g_str_has_prefix(property->key, INPUT_KEY))
            read = extract_input(arena, *property, &inputs, test_case, error);
        else
            model->metadata.items[kept++] = *property;
        if (!read)
            return FAIL_IN(error, "metadata '%s'", property->key);
    }
    model->first_run = first->inputs.count ? first : NULL;
    model->metadata.count = kept;
    if (!test_case->sets.count && !graph_required_inputs(arena, &model->graph).count)
        LIST_PUSH(arena, test_case->sets, (DataSet){0});
    FOR_EACH (set, test_case->sets)
        if (!feeds_check(arena, &model->graph, set->inputs, error))
            return FAIL_IN(error, "the inputs in its metadata");
    return true;
}

bool case_parse(Arena *arena, Bytes bytes, Case *test_case, Error *error) {
    *test_case = (Case){0};
    return model_parse(arena, bytes, NULL, &test_case->model, error) &&
           case_extract_inputs(arena, test_case, error);
}

size_t case_elements(const Model *model, Feeds feeds) {
    size_t count = 0;
    FOR_EACH (initializer, model->graph.initializers)
        count += initializer->tensor->count;
    FOR_EACH (node, model->graph.nodes)
        FOR_EACH (attribute, node->attributes)
            count += attribute->kind == ATTRIBUTE_TENSOR && !attribute->reference
                         ? attribute->tensor->count
                         : 0;
    FOR_EACH (feed, feeds)
        count += feed->value.tensor ? feed->value.tensor->count : 0;
    return count;
}

bool case_is_large(const Model *model, Feeds feeds) {
    return case_elements(model, feeds) > 1 << 19;
}
