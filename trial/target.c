#include "trial/target.h"

#include "backends/wheels.h"
#include "model/onnx_file.h"
#include "model/schema.h"
#include "support/text.h"
#include "trial/rewritten.h"

#include <stdatomic.h>
#include <string.h>

static atomic_bool used_software;

bool targets_used_software(void) { return used_software; }

static Names default_specs(Arena *arena) {
    Names specs = names_split(arena, "cpu", " ");
    const char *path = NULL;
    Error error;
    if (wheel_find(arena, &ONNXRUNTIME_WHEEL, NULL, &path, &error))
        LIST_PUSH(arena, specs, "ort");
    return specs;
}

// Targets with the same profile share it, and so share the oracle's work.
static bool choose_profile(Arena *arena, Targets targets, const char *name, Limits limits,
                           const Profile **profile, Error *error) {
    FOR_EACH (target, targets) {
        *profile = target->profile;
        if (*profile && string_equal((*profile)->name, name))
            return true;
    }
    if (!profile_load(arena, name, profile, error))
        return false;
    Profile *limited = CLONE(arena, *profile);
    limited->budget = (Budget){limits.timeout, limits.memory};
    *profile = limited;
    return true;
}

static const Capabilities *amended(Arena *arena, const Capabilities *own,
                                   const Knowledge *knowledge) {
    Capabilities *capabilities = CLONE(arena, own);
    // Shapes need int64.
    capabilities->types &= knowledge->types & ~(knowledge->narrowed & ~TYPES(INT64));
    capabilities->narrowed |= knowledge->narrowed;
    if (knowledge->newest_opset)
        capabilities->newest_opset = knowledge->newest_opset;
    if (knowledge->operators.count)
        capabilities->operators = knowledge->operators;
    LIST_DETACH(arena, capabilities->domains);
    FOR_EACH (op, knowledge->operators)
        if (schema_find(*op, NEWEST_OPSET)->owner)
            names_add_once(arena, &capabilities->domains, schema_find(*op, NEWEST_OPSET)->owner);
    return capabilities;
}

static void describe(Arena *arena, Target *target) {
    const Spec *spec = &target->spec;
    const Capabilities *own = backend_capabilities(target->backend);
    // onnx.reference says plainly what it lacks.
    bool probes = (!spec->engine || spec_is_python(spec)) && !own->operators.count &&
                  !own->rewrites && !string_equal(own->name, "onnx.reference");
    target->capabilities = amended(arena, own, &target->knowledge);
    if (probes || options_find(spec->options, "knowledge"))
        target->lacks = lacks_create(target->backend, &target->knowledge, probes);
}

static bool open_target(Arena *arena, const TargetChoice *choice, Targets targets, Target *target,
                        Error *error) {
    const char *level = options_find(target->spec.options, "opt"),
               *profile = options_find(target->spec.options, "profile");
    const Profile *chosen = NULL;
    target->level_count = 1;
    if ((level && !level_parse(arena, level, &target->levels[0], error)) ||
        !choose_profile(arena, targets, profile ? profile : choice->profile, choice->limits,
                        &chosen, error) ||
        !knowledge_load(arena, &target->spec, &target->knowledge, error) ||
        !backend_create(&target->spec, choice->limits, &target->backend, error))
        return false;
    describe(arena, target);
    if (!profile && target->capabilities->profile && string_equal(choice->profile, "default") &&
        !choose_profile(arena, targets, target->capabilities->profile, choice->limits, &chosen,
                        error))
        return false;
    target->profile = chosen;
    if (strstr(target->capabilities->version, SOFTWARE_DRIVER))
        used_software = true;
    if (target->capabilities->one_level)
        target->levels[0] = LEVEL_ALL;
    else if (!level && target->spec.engine != &REFERENCE_ENGINE)
        target->levels[target->level_count++] = LEVEL_ALL;
    return true;
}

bool targets_open(Arena *arena, const TargetChoice *choice, Targets *targets, Error *error) {
    Names specs = choice->specs.count ? choice->specs : default_specs(arena);
    *targets = (Targets){NEW_ARRAY(arena, Target, specs.count), specs.count, specs.count};
    bool opened = true;
    for (size_t i = 0; opened && i < specs.count; i++)
        opened = spec_parse(arena, specs.items[i], &targets->items[i].spec, error);
    for (size_t i = 0; opened && i < specs.count; i++)
        opened = open_target(arena, choice, *targets, &targets->items[i], error);
    if (opened && choice->baseline) {
        Target *baseline = NEW(arena, Target);
        TargetChoice unwatched = *choice;
        unwatched.limits.watches_blocks = false;
        opened = (spec_parse(arena, choice->baseline, &baseline->spec, error) &&
                  open_target(arena, &unwatched, *targets, baseline, error)) ||
                 FAIL_IN(error, "the baseline");
        FOR_EACH (target, *targets)
            target->baseline = baseline;
    }
    if (!opened)
        targets_close(targets);
    return opened;
}

static void close_target(const Target *target) {
    lacks_destroy(target->lacks);
    backend_destroy(target->backend);
}

void targets_close(Targets *targets) {
    if (targets->count && targets->items->baseline)
        close_target(targets->items->baseline);
    FOR_EACH (target, *targets)
        close_target(target);
    targets->count = 0;
}

Request target_request(const Target *target, Arena *arena, const Model *model) {
    const char *folder = target->capabilities->reads_files ? model_data_folder(arena, model) : NULL;
    return (Request){.model = model_serialize_beside(arena, model, folder),
                     .folder = folder,
                     .options = model->options};
}

bool target_run(const Target *target, Arena *arena, const Request *request, Reply *reply,
                Error *error) {
    if (!backend_run(target->backend, arena, request, reply, error))
        return false;
    if (target->lacks)
        lacks_explain(target->lacks, arena, request, reply);
    if (target->capabilities->rewrites && reply->status == STATUS_OK)
        run_rewritten_model(arena, request, reply);
    return true;
}

const char *target_label(Arena *arena, const Target *target) {
    const Capabilities *capabilities = target->capabilities;
    bool built_in = string_equal(capabilities->version, HARNESS_VERSION) || !*capabilities->version;
    return text_printable(
        arena, built_in ? capabilities->name
                        : arena_format(arena, "%s %s", capabilities->name, capabilities->version));
}

const char *target_build(Arena *arena, const Target *target) {
    const char *library = options_find(target->spec.options, "lib"),
               *label = target_label(arena, target);
    return library ? arena_format(arena, "%s (%s)", label, text_printable(arena, library)) : label;
}

const char *targets_builds(Arena *arena, Targets targets) {
    Names builds = {0};
    FOR_EACH (target, targets)
        names_add_once(arena, &builds, target_build(arena, target));
    return names_join(arena, builds, ", ");
}
