#include "triage/finding.h"
#include "support/checked.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

static bool is_among(const char *word, const char *spaced_words) {
    size_t length = strlen(word);
    for (const char *at = strstr(spaced_words, word); length && at; at = strstr(at + 1, word))
        if ((at == spaced_words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

bool operator_is_filler(const char *op) {
    return is_among(op, "Neg Add Identity Transpose Reshape Flatten Squeeze Unsqueeze");
}

const char *operator_family(const char *op) {
    static const struct {
        const char *name, *members;
    } FAMILIES[] = {
        {"Reduce", "ArgMax ArgMin"},
        {"Pool", "MaxPool AveragePool LpPool"},
        {"GlobalPool", "GlobalMaxPool GlobalAveragePool GlobalLpPool"},
        {"Extremum", "Min Max Clip"},
        {"Recurrent", "RNN GRU LSTM"},
        {"Cast", "CastLike"},
        {"Resize", "Upsample"},
        {"Window", "HannWindow HammingWindow BlackmanWindow"},
    };
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++)
        if (is_among(op, FAMILIES[i].members))
            return FAMILIES[i].name;
    return g_str_has_prefix(op, "Reduce") ? "Reduce" : op;
}

const char *symptom_class(const char *symptom) {
    return g_str_has_suffix(symptom, "-error")         ? "error"
           : string_equal(symptom, "nondeterministic") ? "wrong-value"
                                                       : symptom;
}

static Names telling_families(Arena *arena, Names ops) {
    Names telling = {0};
    FOR_EACH (op, ops)
        if (!operator_is_filler(*op))
            names_add_once(arena, &telling, operator_family(*op));
    names_sort(telling);
    return telling;
}

// The traits that lead a runtime down a path of its own, and so point to a cause of their own.
static Names oddities(Arena *arena, Names traits) {
    Names found = {0};
    FOR_EACH (trait, traits) {
        const char *colon = strchr(*trait, ':');
        if (colon && is_among(colon + 1, "empty special huge unnamed"))
            names_add_once(arena, &found, colon + 1);
    }
    names_sort(found);
    return found;
}

const char *sighting_signature(Arena *arena, const Sighting *sighting) {
    const char *class = symptom_class(sighting->symptom);
    Names ops = telling_families(arena, sighting->ops), odd = oddities(arena, sighting->traits);
    for (size_t i = 0; !ops.count && !sighting->culprit && i < sighting->ops.count; i++)
        LIST_PUSH(arena, ops, sighting->ops.items[i]);
    // A message names a cause better than the case does. So does a pass that crashes on an oddity.
    bool crash = string_equal(class, "crash"), has_message = sighting->title && !crash;
    if (sighting->flaky || (has_message && g_str_has_prefix(sighting->title, TRADE_PREFIX)) ||
        (sighting->culprit && (has_message || (crash && odd.count))))
        ops.count = 0;
    if (sighting->flaky || has_message)
        odd.count = 0;
    return arena_format(arena, "%s|%s|%s|%s|%s|%s|%s", sighting->backend, sighting->verdict, class,
                        sighting->culprit ? sighting->culprit : "",
                        sighting->title ? sighting->title : "", names_join(arena, ops, " "),
                        names_join(arena, odd, " "));
}

const char *sighting_id(Arena *arena, const Sighting *sighting) {
    const char *signature = sighting_signature(arena, sighting);
    return arena_format(arena, "%010" PRIx64, XXH3_64bits(signature, strlen(signature)) >> 24);
}

const char *sighting_variant(Arena *arena, const Sighting *sighting) {
    return arena_format(arena, "%s|%s|%s", sighting->symptom, names_join(arena, sighting->ops, " "),
                        names_join(arena, sighting->traits, " "));
}
