// StringNormalizer, which drops stop words and changes letter case.
#include "oracle/choice.h"
#include "oracle/operators/text/characters.h"

#include <glib.h>
#include <string.h>

static const Rule LOCALE = {"string-locale", BASIS_SILENT,
                            "letter case depends on a locale, which a machine may also lack"};
static const Rule NO_WORDS = {"string-no-words", BASIS_SILENT,
                              "an input with no strings may count as one whose strings all went"};

static const char *checked_utf8(Call *call, Bytes text) {
    call_spend(call, text.size + 1);
    REQUIRE(call, g_utf8_validate_len((const char *)text.data, text.size, NULL),
            "a string is not UTF-8, or holds a zero byte");
    return arena_copy(call->arena, text.data, text.size);
}

static const char *recased(Call *call, const char *text, char *(*change)(const char *, gssize)) {
    g_autofree char *changed = change(text, -1);
    return arena_string(call->arena, changed);
}

// A string with the forms in which runtimes compare it without regard to case.
typedef struct {
    const char *text, *folded, *upper;
} Word;

static Word word_of(Call *call, Bytes bytes) {
    const char *text = checked_utf8(call, bytes);
    return (Word){text, recased(call, text, g_utf8_casefold), recased(call, text, g_utf8_strup)};
}

typedef struct {
    Call *call;
    Word *stop_words;
    size_t stop_count;
    bool case_sensitive, english;
} Normalizer;

// Even ASCII letters change case differently in Turkish.
static bool has_sure_case(const Normalizer *normalizer, Word word) {
    return g_str_is_ascii(word.text) && (normalizer->english || !strpbrk(word.text, "iI"));
}

static bool is_stop_word(const Normalizer *normalizer, Word word) {
    bool perhaps = false;
    call_spend(normalizer->call, normalizer->stop_count);
    for (size_t i = 0; i < normalizer->stop_count; i++) {
        Word stop = normalizer->stop_words[i];
        bool alike = !normalizer->case_sensitive && (string_equal(word.folded, stop.folded) ||
                                                     string_equal(word.upper, stop.upper));
        if (string_equal(word.text, stop.text) ||
            (alike && has_sure_case(normalizer, word) && has_sure_case(normalizer, stop)))
            return true;
        perhaps |= alike;
    }
    if (perhaps)
        call_doubt(normalizer->call, &LOCALE);
    return perhaps;
}

static Normalizer read_normalizer(Call *call) {
    Texts stop_words = node_strings(call->node, "stopwords");
    const char *locale = node_string(call->node, "locale");
    Normalizer normalizer = {call, SCRATCH(call, Word, stop_words.count), stop_words.count,
                             node_int(call->node, "is_case_sensitive"),
                             !*locale || g_str_has_prefix(locale, "en")};
    for (size_t i = 0; i < stop_words.count; i++)
        normalizer.stop_words[i] = word_of(call, stop_words.items[i]);
    return normalizer;
}

static void run_normalizer(Call *call) {
    enum { UNCHANGED, LOWER, UPPER };
    static const char *const ACTIONS[] = {"NONE", "LOWER", "UPPER", NULL};
    const Allowed *x = call->inputs[0];
    Shape shape = x->shape;
    REQUIRE(call, shape.rank == 1 || (shape.rank == 2 && shape.dims[0] == 1),
            "the shape is not [C] or [1, C]");
    int action = attribute_choice(call, "case_change_action", ACTIONS);
    Normalizer normalizer = read_normalizer(call);
    if (*node_string(call->node, "locale"))
        call_excuse(call, &LOCALE);
    if (!x->count)
        call_doubt(call, &NO_WORDS);
    Cell *kept = SCRATCH(call, Cell, x->count);
    size_t count = 0;
    for (size_t i = 0; i < x->count; i++) {
        Cell cell = allowed_get(x, i);
        Word word = word_of(call, *cell.text);
        if (cell.open && normalizer.stop_count)
            call_doubt(call, cell.rule);
        if (is_stop_word(&normalizer, word))
            continue;
        if (action != UNCHANGED) {
            const char *text =
                action == UPPER ? word.upper : recased(call, word.text, g_utf8_strdown);
            cell = text_cell(call, bytes_of_string(text),
                             cell.open || has_sure_case(&normalizer, word) ? open_rule(cell)
                                                                           : &LOCALE);
        }
        kept[count++] = cell;
    }
    shape.dims[shape.rank - 1] = (int64_t)GREATER(count, 1);
    memcpy(call_output(call, 0, TYPE_STRING, &shape)->cells, kept, count * sizeof *kept);
}

const Operator NORMALIZER_OPERATORS[] = {
    {"StringNormalizer", run_normalizer},
    {0},
};
