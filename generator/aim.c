#include "generator/aim.h"

#include "oracle/domains/definition.h"

#include <string.h>

static bool parse_draws(Arena *arena, const Schema *schema, const Yaml *draws, Terms *terms,
                        Error *error) {
    Names keys = {0};
    FOR_EACH (input, schema->inputs)
        LIST_PUSH(arena, keys, input->name);
    size_t input_count = keys.count;
    FOR_EACH (declared, schema->attributes)
        LIST_PUSH(arena, keys, declared->attribute.name);
    if (!yaml_expect_keys(arena, draws, names_join(arena, keys, " "), error))
        return false;
    FOR_EACH (entry, draws->children) {
        int index = schema_input_index(schema, entry->key);
        Names earlier = {keys.items, index < 0 ? input_count : (size_t)index};
        Term term;
        if (!yaml_expect_text(entry, error))
            return false;
        if (!term_parse(arena, entry->text, earlier, &term, error))
            return FAIL_AT(entry, error);
        term.label = entry->key;
        LIST_PUSH(arena, *terms, term);
    }
    return true;
}

bool draws_parse(Arena *arena, Aim *aim, Error *error) {
    aim->draws = NEW_ARRAY(arena, Terms, (size_t)schema_operator_count);
    for (size_t i = 0; i < schema_count; i++) {
        const Definition *definition = definition_of(&SCHEMAS[i]);
        if (definition && definition->draws &&
            !parse_draws(arena, &SCHEMAS[i], definition->draws, &aim->draws[SCHEMAS[i].op_index],
                         error))
            return false;
    }
    return true;
}

bool aim_create(Arena *arena, const Profile *profile, Names motif_files, Aim *aim, Error *error) {
    *aim = (Aim){profile, USUAL_NODES, OLDEST_OPSET, NEWEST_OPSET, REAL_TYPES, USUAL_OPEN_PERCENT};
    aim->large_percent = USUAL_LARGE_PERCENT;
    static const uint32_t MAIN_TYPES[TYPE_COUNT] = {[TYPE_FLOAT32] = 660,
                                                    [TYPE_FLOAT16] = 110,
                                                    [TYPE_FLOAT64] = 100,
                                                    [TYPE_BFLOAT16] = 20,
                                                    [TYPE_UNDEFINED] = 110};
    memcpy(aim->type_weights, MAIN_TYPES, sizeof MAIN_TYPES);
    for (size_t i = 0; i < schema_count; i++)
        aim->weights[SCHEMAS[i].op_index] = USUAL_WEIGHT;
    aim->operators = schema_operator_names(arena);
    if (!motifs_load(arena, motif_files, &aim->motifs, error) || !draws_parse(arena, aim, error))
        return false;
    aim->motif_weights = NEW_ARRAY(arena, uint32_t, aim->motifs.count);
    for (size_t i = 0; i < aim->motifs.count; i++)
        aim->motif_weights[i] = aim->motifs.items[i].weight;
    return true;
}

void aim_narrow(Aim *aim, Names ops) {
    for (size_t i = 0; ops.count && i < schema_count; i++)
        if (!names_contain(ops, SCHEMAS[i].op))
            aim->weights[SCHEMAS[i].op_index] = 0;
}

void aim_keep_domains(Aim *aim, Names owners) {
    for (size_t i = 0; i < schema_count; i++)
        if (SCHEMAS[i].owner && !SCHEMAS[i].deprecated && !names_contain(owners, SCHEMAS[i].owner))
            aim->weights[SCHEMAS[i].op_index] = 0;
}
