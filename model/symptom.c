#include "model/symptom.h"

#include <stddef.h>

const char *symptom_name(Symptom symptom) {
    static const char *const NAMES[SYMPTOM_COUNT] = {
        NULL,        "wrong-value", "wrong-shape", "wrong-type",      "load-error",
        "run-error", "crash",       "hang",        "nondeterministic"};
    return NAMES[symptom];
}

const char *verdict_name(Verdict verdict) {
    static const char *const NAMES[VERDICT_COUNT] = {"unsupported", "pass",       "inconclusive",
                                                     "portability", "divergence", "bug"};
    return NAMES[verdict];
}
