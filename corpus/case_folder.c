#include "corpus/case_folder.h"

#include "model/onnx_file.h"
#include "support/files.h"

#include <glib.h>

// The bound on depth ends a loop of links.
enum { MOST_DEPTH = 16 };
static const char MODEL_FILE[] = "model.onnx", SET_PREFIX[] = "test_data_set_";

static const char *value_path(Arena *arena, const char *folder, const char *role, size_t index) {
    return path_join(arena, folder, arena_format(arena, "%s_%zu.pb", role, index));
}

static bool read_value(Arena *arena, const char *path, const ValueType *type, NamedValue *read,
                       Error *error) {
    Bytes bytes;
    return file_read(arena, path, MAX_MESSAGE_BYTES, &bytes, error) &&
           (value_parse(arena, bytes, type ? type->kind : VALUE_TENSOR, &read->value, &read->name,
                        error) ||
            FAIL_IN(error, "%s", path));
}

// Files go to the inputs in order, unless each file names an input of its own.
static bool read_inputs(Arena *arena, const char *folder, const Graph *graph, Feeds *feeds,
                        Error *error) {
    ValueInfos required = graph_required_inputs(arena, graph);
    size_t count = 0;
    while (path_exists(value_path(arena, folder, "input", count)))
        count++;
    ValueInfos in_order = count == required.count ? required : graph->inputs;
    if (count > in_order.count)
        return FAIL(error, "%s: it holds %zu inputs, but the model takes %zu", folder, count,
                    in_order.count);
    bool named = true;
    for (size_t i = 0; i < count; i++) {
        NamedValue feed = {0};
        if (!read_value(arena, value_path(arena, folder, "input", i), in_order.items[i].type, &feed,
                        error))
            return false;
        named =
            named && value_infos_find(graph->inputs, feed.name) && !feeds_find(*feeds, feed.name);
        LIST_PUSH(arena, *feeds, feed);
    }
    for (size_t i = 0; !named && i < count; i++)
        feeds->items[i].name = in_order.items[i].name;
    return feeds_check(arena, graph, *feeds, error) || FAIL_IN(error, "%s", folder);
}

static bool read_outputs(Arena *arena, const char *folder, const Graph *graph, Values *outputs,
                         Error *error) {
    if (!path_exists(value_path(arena, folder, "output", 0)))
        return true;
    for (size_t i = 0; i < graph->outputs.count; i++) {
        NamedValue output = {0};
        if (!read_value(arena, value_path(arena, folder, "output", i), graph->outputs.items[i].type,
                        &output, error))
            return false;
        LIST_PUSH(arena, *outputs, output.value);
    }
    return true;
}

static bool list_sets(Arena *arena, const char *folder, Names *sets, Error *error) {
    Names entries;
    if (!folder_list(arena, folder, &entries, error))
        return false;
    FOR_EACH (entry, entries)
        if (g_str_has_prefix(path_name(*entry), SET_PREFIX) && path_is_folder(*entry))
            LIST_PUSH(arena, *sets, *entry);
    return true;
}

static const char *model_file(Arena *arena, const char *path) {
    return path_is_folder(path) ? path_join(arena, path, MODEL_FILE) : path;
}

bool case_read_model(Arena *arena, const char *path, Model *model, Error *error) {
    const char *file = model_file(arena, path);
    if (file != path && !path_exists(file))
        return FAIL(error, "%s: the folder holds no %s", path, MODEL_FILE);
    return model_read(arena, file, model, error);
}

bool case_read(Arena *arena, const char *path, Case *test_case, Error *error) {
    *test_case = (Case){0};
    bool is_folder = path_is_folder(path);
    const char *file = model_file(arena, path);
    if (!case_read_model(arena, path, &test_case->model, error))
        return false;
    if (!case_extract_inputs(arena, test_case, error))
        return FAIL_IN(error, "%s", file);
    if (!is_folder && test_case->sets.count)
        return true;
    Names folders = {0};
    if (!list_sets(arena, path_folder(arena, file), &folders, error))
        return false;
    if (folders.count)
        test_case->sets.count = 0;
    const Graph *graph = &test_case->model.graph;
    FOR_EACH (folder, folders) {
        DataSet set = {0};
        if (!read_inputs(arena, *folder, graph, &set.inputs, error) ||
            !read_outputs(arena, *folder, graph, &set.outputs, error))
            return false;
        LIST_PUSH(arena, test_case->sets, set);
    }
    return true;
}

static bool write_set(Arena *arena, const char *folder, const Graph *graph, const DataSet *set,
                      Error *error) {
    bool written = folder_make(folder, error);
    size_t index = 0;
    FOR_EACH (input, graph->inputs) {
        const Value *value = feeds_find(set->inputs, input->name);
        if (value)
            written = written && file_write(value_path(arena, folder, "input", index++),
                                            value_serialize(arena, value, input->name), error);
    }
    for (size_t i = 0; written && i < set->outputs.count; i++)
        written = file_write(
            value_path(arena, folder, "output", i),
            value_serialize(arena, &set->outputs.items[i], graph->outputs.items[i].name), error);
    return written;
}

bool case_write(Arena *arena, const char *folder, const Case *test_case, Error *error) {
    Names stale = {0};
    if (!file_write(path_join(arena, folder, MODEL_FILE), case_serialize(arena, test_case),
                    error) ||
        !list_sets(arena, folder, &stale, error))
        return false;
    FOR_EACH (set, stale)
        if (!path_remove(*set, error))
            return false;
    for (size_t i = 0; i < test_case->sets.count; i++) {
        const char *set = path_join(arena, folder, arena_format(arena, "%s%zu", SET_PREFIX, i));
        if (!write_set(arena, set, &test_case->model.graph, &test_case->sets.items[i], error))
            return false;
    }
    return true;
}

static bool find_below(Arena *arena, const char *root, int depth, Names *folders, Error *error) {
    if (path_exists(path_join(arena, root, MODEL_FILE))) {
        LIST_PUSH(arena, *folders, root);
        return true;
    }
    Names entries;
    if (!folder_list(arena, root, &entries, error))
        return false;
    FOR_EACH (entry, entries)
        if (depth < MOST_DEPTH && path_is_folder(*entry) &&
            !find_below(arena, *entry, depth + 1, folders, error))
            return false;
    return true;
}

bool case_find_all(Arena *arena, const char *root, Names *folders, Error *error) {
    *folders = (Names){0};
    return find_below(arena, root, 0, folders, error);
}

static bool find_models(Arena *arena, const char *path, int depth, Names *files, Error *error) {
    Names entries = {0};
    if (!path_is_folder(path) && (!depth || g_str_has_suffix(path, ".onnx")))
        LIST_PUSH(arena, *files, path);
    else if (path_is_folder(path) && depth < MOST_DEPTH &&
             !folder_list(arena, path, &entries, error))
        return false;
    FOR_EACH (entry, entries)
        if (!find_models(arena, *entry, depth + 1, files, error))
            return false;
    return true;
}

bool model_find_all(Arena *arena, const char *root, Names *files, Error *error) {
    return find_models(arena, root, 0, files, error);
}
