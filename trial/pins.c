#include "trial/pins.h"
#include "model/onnx_file.h"
#include "support/files.h"
#include "support/text.h"
#include "support/yaml_tree.h"
#include "trial/rewrites.h"

bool pins_check(Arena *arena, const char *folder, const Case *test_case, const Target *target,
                const char **complaint, Error *error) {
    const char *path = path_join(arena, folder, "case.yaml");
    Yaml facts;
    *complaint = NULL;
    if (target->levels[target->level_count - 1] != LEVEL_ALL || !path_exists(path))
        return true;
    if (!yaml_read(arena, path, &facts, error))
        return false;
    const Yaml *backends = yaml_find(&facts, "optimized"),
               *pins = backends ? yaml_find(backends, target->capabilities->name) : NULL;
    if (!pins)
        return true;
    Trial trial = trial_begin(arena, test_case);
    Bytes model;
    if (!optimized_model(&trial, (Setting){target, LEVEL_ALL}, &model, error))
        return false;
    const Graph *graph = model_peek(arena, model);
    Names left = graph ? graph_operators(arena, graph) : (Names){0};
    FOR_EACH (pin, pins->children) {
        uint64_t wanted = 0, found = 0;
        if (!yaml_expect_text(pin, error))
            return false;
        if (!parse_count(pin->text, 0, MAX_NODES, &wanted, error))
            return FAIL_AT(pin, error);
        FOR_EACH (op, left)
            found += string_equal(*op, pin->key);
        if (found != wanted)
            *complaint = arena_format(arena, "the optimizer leaves %zu of %s, not %zu",
                                      (size_t)found, pin->key ? pin->key : "-", (size_t)wanted);
    }
    return true;
}
