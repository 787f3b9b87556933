#include "triage/identity.h"

#include "model/operator_kinds.h"
#include "support/checked.h"
#include "support/text.h"
#include "triage/rank.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

// A title is cut at a fixed length, which leaves more or less of it after an operator's name.
enum { COMPARED_CHARACTERS = 80 };
static const char EMPTY[] = "empty";

// How far one cause with a given sign reaches.
typedef enum {
    REACH_NONE,     // it is no sign, since cases with one cause differ in it
    REACH_OPERATOR, // one operator, in its kernel or in a pass
    REACH_PASS, // a pass that overlooks this does so round every operator, in other words each time
    REACH_RUNTIME, // whichever operator or pass meets it
} Reach;

enum {
    OF_PASSES = 1,     // it says nothing of a kernel
    ANY_SYMPTOM = 2,   // what a pass that overlooks it does, is a matter of which node comes next
    AT_RUN = 4,        // no runtime knows of it while it loads a model
    BELOW_WORDS = 8,   // a pass's message tells more
    BY_TYPE = 16,      // a kernel has other code for each class of types
    OF_INTERFACE = 32, // outside a pass it tells only of an error, which is that of no operator
    ALONE = 64,        // it is enough for a kernel's error too
};

typedef struct {
    Reach reach;
    const char *text;
    unsigned flags;
} Sign;

static const Sign NEED_SIGNS[NEED_KIND_COUNT] = {
    [NEED_MANY_MODELS] = {REACH_RUNTIME, "many-models"},
    [NEED_EARLIER_MODELS] = {REACH_OPERATOR, "earlier-models"},
    [NEED_INFERRED_SHAPE] = {REACH_RUNTIME, "inferred-shape", ANY_SYMPTOM},
    [NEED_OPTION] = {REACH_OPERATOR, "option"},
    [NEED_FIRST_RUN] = {REACH_OPERATOR, "first-run"},
    [NEED_UNRELATED_NODE] = {REACH_RUNTIME, "unrelated-node", OF_PASSES},
    [NEED_PAIRED_OMISSIONS] = {REACH_RUNTIME, "omissions", ANY_SYMPTOM},
    [NEED_SECOND_RESULT] = {REACH_PASS, "second-result", OF_PASSES | ANY_SYMPTOM},
    [NEED_INPUT_DEFAULT] = {REACH_PASS, "input-default", OF_INTERFACE},
    [NEED_RETURNS_INPUT] = {REACH_PASS, "returns-input", ANY_SYMPTOM},
    [NEED_RETURNS_TWICE] = {REACH_PASS, "returns-twice", ANY_SYMPTOM},
    [NEED_LEFT_OUT] = {REACH_OPERATOR, "left-out", ALONE},
    [NEED_BODY] = {REACH_PASS, "body", OF_PASSES},
    [NEED_STORAGE] = {REACH_RUNTIME, "storage"},
    [NEED_OUTPUT_TYPE] = {REACH_PASS, "output-type", ALONE},
    [NEED_QUANTIZED_TYPE] = {REACH_PASS, "quantized-type", BY_TYPE},
    [NEED_PER_AXIS] = {REACH_PASS, "per-axis", OF_PASSES | ANY_SYMPTOM},
    [NEED_EMPTY_NAME] = {REACH_OPERATOR, "empty-name", ANY_SYMPTOM},
    [NEED_EXPANDING_OPERAND] = {REACH_PASS, "expanding", OF_PASSES | ANY_SYMPTOM | AT_RUN},
    [NEED_EMPTY_TENSOR] = {REACH_OPERATOR, EMPTY},
    [NEED_EMPTY_RESULT] = {REACH_OPERATOR, EMPTY},
    [NEED_NEGATIVE_SCALE] = {REACH_PASS, "negative-scale", BELOW_WORDS},
    [NEED_TYPE] = {REACH_PASS, "type", BY_TYPE},
    [NEED_SPECIAL_VALUE] = {REACH_OPERATOR, "special-value", BELOW_WORDS},
    [NEED_SECOND_CONSUMER] = {REACH_PASS, "second-consumer", OF_PASSES | ANY_SYMPTOM},
    [NEED_FUNCTION] = {REACH_PASS, "function"},
    [NEED_EXPONENT] = {REACH_PASS, "exponent", OF_PASSES},
    [NEED_VARIABLE_OPERAND] = {REACH_PASS, "variable-operand", OF_PASSES},
    [NEED_VECTOR] = {REACH_PASS, "vector", ANY_SYMPTOM},
    [NEED_ACTIVATIONS] = {REACH_PASS, "activations", OF_PASSES | BELOW_WORDS},
};

static bool is_error(const Failure *failure) {
    return failure->symptom == SYMPTOM_LOAD_ERROR || failure->symptom == SYMPTOM_RUN_ERROR;
}

static const char *pass_of(const Failure *failure) {
    const char *pass = failure->culprit ? failure->culprit : failure->suspect;
    return pass && failure->code ? failure->code : pass;
}

const char *symptom_class(Symptom symptom) {
    return symptom == SYMPTOM_LOAD_ERROR || symptom == SYMPTOM_RUN_ERROR ? "error"
           : symptom == SYMPTOM_NONDETERMINISTIC ? symptom_name(SYMPTOM_WRONG_VALUE)
                                                 : symptom_name(symptom);
}

// A wrong inferred shape or type is refused by whichever node comes next, in that node's words. A
// value that is lost is missed by whichever body reads it. Gives the operator before, or NULL.
static const char **first_wrong_producer(const Failure *failure) {
    Names ops = failure->ops;
    FOR_EACH (need, failure->needs)
        FOR_EACH (op, ops)
            if (need->kind == NEED_INFERRED_SHAPE && string_equal(*op, need->op))
                return op;
    size_t reader = 0;
    while (reader < ops.count && !operator_has_body(ops.items[reader]))
        reader++;
    bool refused = failure->symptom == SYMPTOM_LOAD_ERROR;
    if (reader == ops.count)
        reader = refused && ops.count ? ops.count - 1 : 0;
    else if (!refused && failure->symptom != SYMPTOM_RUN_ERROR)
        return NULL;
    return !pass_of(failure) && reader && !operator_is_filler(ops.items[reader - 1])
               ? &ops.items[reader - 1]
               : NULL;
}

Names failure_site(Arena *arena, const Failure *failure) {
    const char **producer = first_wrong_producer(failure);
    if (producer)
        return (Names){producer, 1, 1};
    Names telling = {0}, frame = {0}, all = {0};
    FOR_EACH (op, failure->ops) {
        // A body that the minimizer could not inline matters less than what runs it.
        if (operator_has_body(*op))
            return (Names){op, 1, 1};
        names_add_once(arena, &all, *op);
        if (!operator_is_filler(*op))
            names_add_once(arena, operator_quantizes(*op) ? &frame : &telling, *op);
    }
    // A minimal case ends with the kernel that refuses to run. The others only lead it there.
    if (failure->symptom == SYMPTOM_RUN_ERROR && !pass_of(failure) && telling.count > 1)
        return (Names){&telling.items[telling.count - 1], 1, 1};
    return telling.count ? telling : frame.count ? frame : all;
}

// Kernels share their handling of shapes with one family, and their arithmetic with another.
static const char *kernel_family(const char *op, Symptom symptom) {
    if (symptom == SYMPTOM_WRONG_VALUE && word_is_among(op, "ReduceMin ReduceMax Relu Sign"))
        return operator_family("Max");
    if (symptom != SYMPTOM_WRONG_VALUE && word_is_among(op, "MatMulInteger QLinearMatMul"))
        return "MatMul";
    if (symptom != SYMPTOM_WRONG_VALUE && string_equal(op, "RMSNormalization"))
        return "LayerNormalization";
    return string_equal(operator_family(op), "GlobalPool") ? "Pool" : operator_family(op);
}

// A pass is known by the operator that it rewrites last, since the rest of a pattern varies.
static const char *place_of(Arena *arena, const Failure *failure) {
    Names site = failure_site(arena, failure), families = {0};
    const char *last = site.count ? site.items[site.count - 1] : "";
    if (pass_of(failure))
        return operator_quantizes(last) || operator_is_filler(last) ? ""
               : string_equal(last, "Gemm")                         ? "MatMul"
                                                                    : last;
    FOR_EACH (op, site)
        names_add_once(arena, &families, kernel_family(*op, failure->symptom));
    names_sort(families);
    return names_join(arena, families, " ");
}

// What only reads a wrong result, or lies in a body, has needs of its own.
static bool is_at_site(Arena *arena, const Failure *failure, const Need *need) {
    Names site = failure_site(arena, failure);
    bool followed = first_wrong_producer(failure) ||
                    (site.count && operator_has_body(site.items[0]) && is_error(failure));
    return !followed || !*need->op || names_contain(site, need->op);
}

static const char *class_of_type(const char *name) {
    const TypeFacts *facts = type_facts(type_named(name));
    return facts->type_class == CLASS_FLOAT    ? (facts->bits < 16 ? "narrow floats" : "floats")
           : type_is_integer(type_named(name)) ? (facts->bits < 8 ? "narrow integers" : "integers")
                                               : name;
}

static bool needs_special_float(const Failure *failure) {
    FOR_EACH (need, failure->needs)
        if (need->kind == NEED_SPECIAL_VALUE && !string_equal(need->detail, "huge"))
            return failure->symptom == SYMPTOM_WRONG_VALUE;
    return false;
}

static bool is_sign(Arena *arena, const Failure *failure, const Need *need) {
    Sign sign = NEED_SIGNS[need->kind];
    // A type often stays only since another would make the case invalid. A message says if it
    // matters.
    if (need->kind == NEED_TYPE && is_error(failure) && !pass_of(failure) && failure->title &&
        !strcasestr(failure->title, "type"))
        return false;
    // A kernel that mishandles NaN or infinity does so in each type.
    if (!pass_of(failure) && need->kind < NEED_SPECIAL_VALUE && sign.reach == REACH_PASS &&
        needs_special_float(failure))
        return false;
    return sign.reach && is_at_site(arena, failure, need) &&
           !(sign.flags & AT_RUN && failure->symptom == SYMPTOM_LOAD_ERROR) &&
           (pass_of(failure)
                ? !(sign.flags & BELOW_WORDS && is_error(failure))
                : !(sign.flags & OF_PASSES) && (!(sign.flags & OF_INTERFACE) || is_error(failure)));
}

// The same words come with an operator's name at run time, and without it when folding.
static Sign sign_of_words(Arena *arena, const Failure *failure) {
    const char *title = failure->title && !first_wrong_producer(failure) ? failure->title : "",
               *after_name = title + strspn(title, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS);
    return (Sign){is_error(failure) && *title ? REACH_PASS : REACH_OPERATOR,
                  arena_format(arena, "%.*s", COMPARED_CHARACTERS,
                               g_str_has_prefix(after_name, ": ") ? after_name + 2 : title)};
}

// An error under an option comes from the session's own code, whichever operator meets it.
static Sign option_sign(Arena *arena, const Failure *failure, const Need *need) {
    bool by_words = is_error(failure) && failure->title;
    return (Sign){by_words ? REACH_RUNTIME : REACH_OPERATOR,
                  arena_format(arena, "%.*s:%s", (int)strcspn(need->detail, "="), need->detail,
                               by_words ? sign_of_words(arena, failure).text : "")};
}

// What is done by design tells most, and then the oddest thing that the case needs.
static Sign leading_sign(Arena *arena, const Failure *failure) {
    static const Reach REACHES[] = {[TITLE_RULE] = REACH_OPERATOR,
                                    [TITLE_TRADE] = REACH_PASS,
                                    [TITLE_SATURATION] = REACH_RUNTIME};
    if (failure->flaky)
        return (Sign){REACH_RUNTIME, "flaky"};
    if (failure->title_kind != TITLE_MESSAGE)
        return (Sign){REACHES[failure->title_kind], failure->title};
    FOR_EACH (need, failure->needs) {
        Sign sign = NEED_SIGNS[need->kind];
        if (!is_sign(arena, failure, need))
            continue;
        if (need->kind == NEED_VARIABLE_OPERAND || need->kind == NEED_INFERRED_SHAPE)
            sign.text = arena_format(arena, "%s:%s", sign.text, need->detail);
        if (need->kind == NEED_OPTION)
            sign = option_sign(arena, failure, need);
        if (sign.flags & BY_TYPE && !pass_of(failure))
            sign.text = arena_format(arena, "%s:%s", sign.text, class_of_type(need->detail));
        if (sign.flags & OF_INTERFACE && !pass_of(failure))
            sign = (Sign){REACH_RUNTIME, arena_format(arena, "%s:%s", sign.text,
                                                      failure->title ? failure->title : "")};
        // A check that is missing refuses many operators. Wrong arithmetic is that of one.
        if (need->kind == NEED_QUANTIZED_TYPE && failure->symptom == SYMPTOM_WRONG_VALUE)
            sign.reach = REACH_OPERATOR;
        return sign;
    }
    return (Sign){REACH_NONE, ""};
}

// The branch of the code: the attribute that leads there, or else what it says. Beside an oddity,
// or a pass's message, only the more telling attributes count.
static Sign branch_sign(Arena *arena, const Failure *failure, Sign leading) {
    FOR_EACH (need, failure->needs) {
        bool telling =
            leading.reach ? need->kind == NEED_ATTRIBUTE && !is_error(failure)
            : pass_of(failure) && is_error(failure)
                ? need->kind == NEED_ATTRIBUTE && (need->oddness || strchr(need->detail, '='))
                : need->kind == NEED_ATTRIBUTE || need->kind == NEED_COEFFICIENT;
        // The minimizer can seldom change how weights or trees are laid out.
        telling &=
            failure->symptom != SYMPTOM_LOAD_ERROR ||
            !(string_equal(need->detail, "bits") || g_str_has_prefix(need->detail, "nodes_modes="));
        // Each comparison of a tree is a branch of its own.
        const char *end = g_str_has_prefix(need->detail, "nodes_modes=") ? "" : "=";
        if (telling && is_at_site(arena, failure, need))
            return (Sign){REACH_PASS,
                          arena_format(arena, "%s.%.*s", operator_family(need->op),
                                       (int)strcspn(need->detail, end), need->detail),
                          leading.reach || failure->symptom == SYMPTOM_CRASH ? 0 : ANY_SYMPTOM};
    }
    Sign words = sign_of_words(arena, failure);
    // To run a body too often, or too seldom, gives a wrong value or a wrong shape.
    Names site = failure_site(arena, failure);
    if (site.count && operator_has_body(site.items[0]) && !leading.reach &&
        failure->symptom <= SYMPTOM_WRONG_SHAPE)
        words.flags = ANY_SYMPTOM;
    return words;
}

// An operator that forgets empty tensors does so on each branch, but may have one for a type.
static Sign sign_beside_emptiness(Arena *arena, const Failure *failure) {
    FOR_EACH (need, failure->needs)
        if (need->kind == NEED_TYPE && is_error(failure) && is_sign(arena, failure, need))
            return (Sign){REACH_OPERATOR, class_of_type(need->detail)};
    return (Sign){REACH_OPERATOR, ""};
}

const char *failure_signature(Arena *arena, const Failure *failure) {
    if (failure->cause)
        return failure->cause;
    const char *pass = pass_of(failure);
    Sign sign = leading_sign(arena, failure), branch = {.text = ""};
    // A pass is small enough for one sign. A kernel takes two.
    bool settled = sign.reach == REACH_RUNTIME || sign.flags & ANY_SYMPTOM ||
                   (sign.flags & ALONE && is_error(failure)) ||
                   failure->title_kind != TITLE_MESSAGE || (pass && sign.reach);
    if (!settled)
        branch = sign.text == EMPTY ? sign_beside_emptiness(arena, failure)
                                    : branch_sign(arena, failure, sign);
    bool everywhere =
        sign.reach == REACH_RUNTIME || (pass && GREATER(sign.reach, branch.reach) == REACH_PASS);
    return arena_format(
        arena, "%d|%s|%s|%s|%s|%s|%s|%s", SIGNATURE_VERSION, failure->backend,
        verdict_name(failure->verdict), pass && sign.reach != REACH_RUNTIME ? pass : "",
        everywhere ? "" : place_of(arena, failure), sign.text, branch.text,
        (sign.flags | branch.flags) & ANY_SYMPTOM ? "" : symptom_class(failure->symptom));
}

const char *failure_id(Arena *arena, const Failure *failure) {
    const char *signature = failure_signature(arena, failure);
    return arena_format(arena, "%010" PRIx64, XXH3_64bits(signature, strlen(signature)) >> 24);
}

const char *failure_variant(Arena *arena, const Failure *failure) {
    return arena_format(arena, "%s|%s|%s|%d", symptom_name(failure->symptom),
                        names_join(arena, failure->ops, " "),
                        names_join(arena, failure->traits, " "), failure_rank(failure));
}
