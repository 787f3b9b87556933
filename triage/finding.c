#include "triage/finding.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

// The minimizer leaves these where a graph needs some node, and it matters little which.
static const char FILLERS[] = "Neg Add Identity Transpose Reshape Flatten Squeeze Unsqueeze";

Names telling_operators(Arena *arena, Names ops) {
    Names fillers = names_split(arena, FILLERS, " "), telling = {0};
    FOR_EACH (op, ops)
        if (!names_contain(fillers, *op))
            names_add_once(arena, &telling, *op);
    bool only_fillers = !telling.count;
    FOR_EACH (op, ops)
        if (only_fillers)
            names_add_once(arena, &telling, *op);
    names_sort(telling);
    return telling;
}

const char *sighting_signature(Arena *arena, const Sighting *sighting) {
    Names ops = telling_operators(arena, sighting->ops), families = {0};
    FOR_EACH (op, ops)
        names_add_once(arena, &families,
                       strncmp(*op, "Reduce", strlen("Reduce")) == 0 ? "Reduce" : *op);
    // A pass and its own error message name a cause better than the operators round it do.

    bool operators_count = !sighting->flaky && !(sighting->title && sighting->culprit &&
                                                 !string_equal(sighting->symptom, "crash"));
    return arena_format(arena, "%s|%s|%s|%s|%s|%s", sighting->backend, sighting->verdict,
                        sighting->symptom, sighting->culprit ? sighting->culprit : "",
                        sighting->title ? sighting->title : "",
                        operators_count ? names_join(arena, families, " ") : "");
}

const char *finding_id(Arena *arena, const char *signature) {
    return arena_format(arena, "%010" PRIx64, XXH3_64bits(signature, strlen(signature)) >> 24);
}
