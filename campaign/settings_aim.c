// From settings to what the generator is to make.
#include "campaign/settings.h"
#include "corpus/case_folder.h"
#include "generator/pieces.h"
#include "model/onnx_file.h"
#include "oracle/domains/definition.h"
#include "oracle/plain.h"
#include "support/text.h"
#include "trial/conform.h"

static bool aim_at_motifs(Arena *arena, Names wanted, Aim *aim, Error *error) {
    Names known = {0};
    for (size_t i = 0; i < aim->motifs.count; i++) {
        LIST_PUSH(arena, known, aim->motifs.items[i].name);
        aim->motif_weights[i] = names_contain(wanted, known.items[i]) ? USUAL_WEIGHT : 0;
    }
    aim->motifs_first = true;
    FOR_EACH (name, wanted)
        if (!names_contain(known, *name))
            return fail_unknown(error, "motif", *name, known);
    return true;
}

// Half of all motifs are then the user's.
static bool add_pieces(Arena *arena, Names roots, Aim *aim, Error *error) {
    size_t built_in = aim->motifs.count;
    NameMap seen = {.arena = arena};
    Arena *scratch = arena_create(MAX_CASE_BYTES);
    Names paths = {0};
    bool going = true;
    FOR_EACH (root, roots)
        going = going && model_find_all(arena, *root, &paths, error);
    for (size_t i = 0; going && i < paths.count; i++) {
        Case test_case;
        arena_reset(scratch);
        going = case_read_with_inputs(scratch, paths.items[i], &test_case, error);
        if (going)
            motifs_cut_from(arena, scratch, &test_case.model.graph,
                            evaluate_any(scratch, aim->profile, &test_case.model,
                                         test_case.sets.items->inputs, true),
                            CUT_EVERYWHERE, &seen, &aim->motifs);
    }
    arena_destroy(scratch);
    size_t added = aim->motifs.count - built_in;
    if (!going || !added)
        return going && FAIL(error, "%s: there is no model with an operator that can be generated",
                             roots.items[0]);
    uint32_t *weights = NEW_ARRAY(arena, uint32_t, aim->motifs.count);
    for (size_t i = 0; i < aim->motifs.count; i++)
        weights[i] = i < built_in ? aim->motif_weights[i]
                                  : (uint32_t)GREATER(USUAL_WEIGHT * built_in / added, 10);
    aim->motif_weights = weights;
    return true;
}

// To name an operator, or to give a file of them, is to ask for their domain.
static Names domains_in_use(Arena *arena, const Settings *settings, Names offered) {
    Names domains = settings->domains.count ? settings->domains : offered;
    Names given = settings->domains.count ? (Names){0} : domains_from_files();
    LIST_DETACH(arena, domains);
    FOR_EACH (domain, given)
        names_add_once(arena, &domains, *domain);
    FOR_EACH (op, settings->ops)
        if (schema_find(*op, NEWEST_OPSET)->owner)
            names_add_once(arena, &domains, schema_find(*op, NEWEST_OPSET)->owner);
    return domains;
}

bool settings_aim(Arena *arena, const Settings *settings, const Profile *profile, Names offered,
                  Aim *aim, Error *error) {
    if (!aim_create(arena, profile, settings->motif_files, aim, error))
        return false;
    if (settings->corpus.count && !add_pieces(arena, settings->corpus, aim, error))
        return false;
    aim->nodes = settings->nodes;
    aim->oldest_opset = (int)settings->oldest_opset;
    aim->newest_opset = (int)settings->newest_opset;
    aim->types = settings->types;
    aim->open_percent = (int)settings->open_percent;
    FOR_EACH (entry, settings->weights)
        aim->weights[schema_find(entry->op, NEWEST_OPSET)->op_index] = entry->weight;
    aim->large_percent = (int)settings->large_percent;
    aim_narrow(aim, settings->ops);
    aim_keep_domains(aim, domains_in_use(arena, settings, offered));
    return !settings->motif_names.count || aim_at_motifs(arena, settings->motif_names, aim, error);
}
