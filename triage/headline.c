#include "triage/headline.h"

#include "model/operator_kinds.h"
#include "support/checked.h"
#include "support/text.h"
#include "triage/identity.h"

#include <glib.h>

enum { MOST_NAMED = 3 };

// "a, b and c"
static const char *listed(Arena *arena, Names names) {
    if (names.count < 2)
        return names.count ? names.items[0] : "";
    return arena_format(arena, "%s and %s",
                        names_join(arena, (Names){names.items, names.count - 1}, ", "),
                        names.items[names.count - 1]);
}

static const char *verb_of(const Failure *failure) {
    static const char *const VERBS[SYMPTOM_COUNT] = {
        [SYMPTOM_NONE] = "fails",
        [SYMPTOM_WRONG_VALUE] = "is wrong",
        [SYMPTOM_WRONG_SHAPE] = "gives a wrong shape",
        [SYMPTOM_WRONG_TYPE] = "gives a wrong type",
        [SYMPTOM_LOAD_ERROR] = "does not load",
        [SYMPTOM_RUN_ERROR] = "fails to run",
        [SYMPTOM_CRASH] = "crashes",
        [SYMPTOM_HANG] = "hangs",
        [SYMPTOM_NONDETERMINISTIC] = "gives another result on its second run",
    };
    if (failure->verdict == VERDICT_PORTABILITY)
        return "differs between backends";
    if (failure->title_kind != TITLE_MESSAGE)
        return "loses accuracy by design";
    if (failure->message && g_str_has_suffix(failure->message, NO_VALUE_WORDS))
        return "gives no result";
    return failure->last_bits ? "is wrong in the last digits" : VERBS[failure->symptom];
}

// "MaxPool is wrong after Pad"
static const char *main_clause(Arena *arena, const Failure *failure) {
    Names site = failure_site(arena, failure), before = {0}, after = {0};
    const char *verb = verb_of(failure);
    if (!site.count)
        return arena_format(arena, "A model %s", verb);
    const char *subject = site.items[site.count - 1];
    Names kinds = {0};
    FOR_EACH (op, failure->ops)
        if (!operator_quantizes(*op) && !string_equal(*op, "Neg"))
            names_add_once(arena, &kinds, *op);
    if (site.count >= MOST_NAMED)
        return arena_format(arena, "A chain of %s %s", listed(arena, kinds), verb);
    bool passed = false;
    FOR_EACH (op, failure->ops) {
        if (string_equal(*op, subject) && !passed)
            passed = true;
        else if (!string_equal(*op, "Neg") && !(passed && operator_has_body(subject)))
            names_add_once(arena, passed ? &after : &before, *op);
    }
    if (before.count + after.count > MOST_NAMED + 1)
        before.count = after.count = 0;
    if (before.count == 1 && after.count == 1 && string_equal(before.items[0], after.items[0]))
        return arena_format(arena, "%s %s between two %s nodes", subject, verb, before.items[0]);
    if (before.count && after.count)
        return arena_format(arena, "%s %s between %s and %s", subject, verb,
                            names_join(arena, before, ", "), names_join(arena, after, ", "));
    return arena_format(arena, "%s %s%s%s", subject, verb,
                        before.count  ? " after "
                        : after.count ? " before "
                                      : "",
                        listed(arena, before.count ? before : after));
}

const char *failure_headline(Arena *arena, const Failure *failure) {
    Names conditions = {0};
    FOR_EACH (need, failure->needs)
        if (conditions.count < MOST_NAMED)
            LIST_PUSH(arena, conditions, need_phrase(arena, need));
    return text_printable(arena, arena_format(arena, "%s%s%s%s", main_clause(arena, failure),
                                              failure->flaky ? " once, and never again" : "",
                                              conditions.count ? ", when " : "",
                                              listed(arena, conditions)));
}

const char *failure_place(Arena *arena, const Failure *failure) {
    Names site = failure_site(arena, failure);
    return text_printable(arena, failure->culprit   ? failure->culprit
                                 : failure->suspect ? arena_format(arena, "%s?", failure->suspect)
                                 : site.count ? arena_format(arena, "%s kernel", site.items[0])
                                              : "no operator");
}
