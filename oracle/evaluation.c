#include "oracle/evaluation.h"

#include "support/clock.h"

Evaluation *evaluation_create(Arena *arena, const Profile *profile, const Model *model) {
    Evaluation *evaluation = NEW(arena, Evaluation);
    *evaluation = (Evaluation){.arena = arena,
                               .profile = profile,
                               .model = model,
                               .opset = model ? opsets_default_version(model->opsets) : 0,
                               .work_left = DEFAULT_WORK,
                               .bytes_left = SIZE_MAX,
                               .scope.values.arena = arena};
    return evaluation;
}

void evaluation_limit(Evaluation *evaluation, Budget budget) {
    evaluation->deadline = wall_seconds() + budget.seconds;
    evaluation->bytes_left = budget.bytes;
}

const Allowed *scope_find(const Scope *scope, const char *name) {
    for (; scope && *name; scope = scope->outer) {
        const Allowed *value = name_map_get(&scope->values, name);
        if (value)
            return value;
    }
    return NULL;
}
