#include "triage/finding.h"
#include "support/checked.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

static const char CONTROL_OPERATORS[] = "If Loop Scan SequenceMap";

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
        {"IntegerProduct", "MatMulInteger ConvInteger QLinearMatMul QLinearConv"},
        {"Cast", "CastLike"},
        {"Resize", "Upsample"},
        {"Random", "RandomNormal RandomNormalLike RandomUniform RandomUniformLike Bernoulli"},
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
    // A body that the minimizer could not inline matters less than what runs it.
    FOR_EACH (op, ops)
        if (is_among(*op, CONTROL_OPERATORS))
            return (Names){op, 1, 1};
    FOR_EACH (op, ops)
        if (!operator_is_filler(*op))
            names_add_once(arena, &telling, operator_family(*op));
    names_sort(telling);
    return telling;
}

// The first of these oddities that the case needs, or "".
static const char *oddity_among(Arena *arena, Names traits, const char *oddities) {
    Names wanted = names_split(arena, oddities, " ");
    FOR_EACH (oddity, wanted)
        FOR_EACH (trait, traits)
            if (strchr(*trait, ':') && string_equal(strchr(*trait, ':') + 1, *oddity))
                return *oddity;
    return "";
}

// A wrong inferred shape or type is refused by whichever node comes next, in that node's words. A
// value that is lost is missed by whichever body reads it. Gives the operator before, or NULL.
static const char *faulty_producer(const Sighting *sighting) {
    Names ops = sighting->ops;
    size_t reader = 0;
    while (reader < ops.count && !is_among(ops.items[reader], CONTROL_OPERATORS))
        reader++;
    bool refused = string_equal(sighting->symptom, "load-error");
    if (reader == ops.count)
        reader = refused && ops.count ? ops.count - 1 : 0;
    else if (!refused && !string_equal(sighting->symptom, "run-error"))
        return NULL;
    return reader && !operator_is_filler(ops.items[reader - 1]) ? ops.items[reader - 1] : NULL;
}

// A kernel is known by its message, or else by its family and the unusual path that it is led down.
static const char *kernel_cause(Arena *arena, const Sighting *sighting, const char *class) {
    Names ops = telling_families(arena, sighting->ops);
    const char *families = names_join(arena, ops.count ? ops : sighting->ops, " ");
    bool crash = string_equal(class, "crash"), wrong_value = string_equal(class, "wrong-value");
    // The empty name is taken for a value's, and each operator trips over that in its own way.
    if (*oddity_among(arena, sighting->traits, "omissions"))
        return "omissions";
    // An input's default is mishandled whichever operator reads it.
    if (sighting->title && string_equal(class, "error") &&
        *oddity_among(arena, sighting->traits, "overridable"))
        return arena_format(arena, "error|%s|overridable", sighting->title);
    const char *producer = faulty_producer(sighting);
    if (producer)
        return arena_format(arena, "error|after|%s", operator_family(producer));
    const char *oddity = oddity_among(
        arena, sighting->traits, wrong_value ? "empty extreme" : "empty -axes unnamed extreme");
    if (!crash && !wrong_value && *oddity)
        return arena_format(arena, "error||%s|%s", families, oddity);
    if (sighting->title && !crash)
        return arena_format(arena, "%s|%s|%s", class, sighting->title,
                            ops.count > 1 && !wrong_value ? "" : families);
    return arena_format(arena, "%s|%s|%s|%s", class, sighting->title ? sighting->title : "",
                        families, oddity);
}

// A pass that overlooks an oddity does so round many operators, each with words of its own.
static const char *pass_cause(Arena *arena, const Sighting *sighting, const char *class) {
    // To mix up the results of a node gives any symptom, with any operator that has several.
    if (*oddity_among(arena, sighting->traits, "parted-results"))
        return "parted-results";
    bool wrong_value = string_equal(class, "wrong-value");
    const char *oddity = oddity_among(arena, sighting->traits,
                                      "rare-type per-axis output_dtype unnamed string empty");
    if (*oddity && !wrong_value)
        return arena_format(arena, "%s|%s", string_equal(class, "crash") ? class : "error", oddity);
    // The same words come with an operator's name at run time, and without it when folding.
    const char *words = sighting->title
                            ? sighting->title + strspn(sighting->title, G_CSET_A_2_Z G_CSET_a_2_z)
                            : NULL;
    if (words && string_equal(class, "error"))
        return arena_format(arena, "%s|%s", class,
                            g_str_has_prefix(words, ": ") ? words + 2 : sighting->title);
    Names ops = telling_families(arena, sighting->ops);
    // Quantization only frames the operators that a pass is wrong about.
    for (size_t i = ops.count; i-- > 0;)
        if (is_among(ops.items[i], "QuantizeLinear DequantizeLinear"))
            LIST_ERASE(ops, i);
    // With nothing inside the frame, what is left to tell faults apart is what is quantized.
    if (!ops.count && wrong_value)
        LIST_PUSH(arena, ops, oddity_among(arena, sighting->traits, "activations"));
    return arena_format(arena, "%s|%s", class,
                        string_equal(class, "crash") ? "" : names_join(arena, ops, " "));
}

const char *sighting_signature(Arena *arena, const Sighting *sighting) {
    const char *class = symptom_class(sighting->symptom);
    bool is_trade = sighting->title && g_str_has_prefix(sighting->title, TRADE_PREFIX);
    // Where an unrelated rewrite must happen too, any pass will do, and none is the cause.
    if (sighting->flaky || (sighting->culprit && *oddity_among(arena, sighting->traits, "apart")))
        return arena_format(arena, "%s|%s||%s|%s", sighting->backend, sighting->verdict, class,
                            sighting->flaky ? "flaky" : "apart");
    if (names_contain(sighting->traits, AFTER_MANY_TRAIT))
        return arena_format(arena, "%s|%s||%s|%s|after-many", sighting->backend, sighting->verdict,
                            class, sighting->title ? sighting->title : "");
    if (string_equal(sighting->title, SATURATION_TITLE))
        return arena_format(arena, "%s|%s||%s", sighting->backend, sighting->verdict,
                            sighting->title);
    const char *cause = is_trade            ? sighting->title
                        : sighting->culprit ? pass_cause(arena, sighting, class)
                                            : kernel_cause(arena, sighting, class);

    return arena_format(arena, "%s|%s|%s|%s", sighting->backend, sighting->verdict,
                        sighting->culprit ? sighting->culprit : "", cause);
}

const char *sighting_id(Arena *arena, const Sighting *sighting) {
    const char *signature = sighting_signature(arena, sighting);
    return arena_format(arena, "%010" PRIx64, XXH3_64bits(signature, strlen(signature)) >> 24);
}

const char *sighting_variant(Arena *arena, const Sighting *sighting) {
    return arena_format(arena, "%s|%s|%s", sighting->symptom, names_join(arena, sighting->ops, " "),
                        names_join(arena, sighting->traits, " "));
}
