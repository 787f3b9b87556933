// RegexFullMatch. The pattern is in the syntax of RE2, and is rewritten for GRegex, whose syntax is
// wider and whose character classes are not limited to ASCII.
#include "oracle/call.h"

#include <glib.h>
#include <string.h>

// GRegex backtracks, so matches run under a limit of steps, which is raised as the work is paid
// for.
enum { FIRST_LIMIT = 1000, LAST_LIMIT = 1000000, MATCH_STEPS_PER_ORACLE_STEP = 10 };
enum { MOST_REPEATS = 1000 };

#define WORD "(?-i:[0-9A-Z_a-z])"

// The members of each class, as pairs of a first and a last character.
static const struct {
    const char *name, *ranges;
} CLASSES[] = {
    {"d", "09"},           {"s", "\t\n\f\r  "}, {"w", "09AZ__az"},   {"alnum", "09AZaz"},
    {"alpha", "AZaz"},     {"ascii", "\1\177"}, {"blank", "\t\t  "}, {"cntrl", "\1\37\177\177"},
    {"digit", "09"},       {"graph", "!~"},     {"lower", "az"},     {"print", " ~"},
    {"punct", "!/:@[`{~"}, {"space", "\t\r  "}, {"upper", "AZ"},     {"word", "09AZ__az"},
    {"xdigit", "09AFaf"},
};

typedef struct {
    Call *call;
    const char *next;
    Buffer out;
    bool in_set, after_repeat, may_fold_case;
    int depth;
} Rewriter;

static void copy(Rewriter *rewriter, size_t length) {
    buffer_append(&rewriter->out, rewriter->next, length);
    rewriter->next += length;
}

static void write_class(Rewriter *rewriter, const char *name, size_t length, bool negated) {
    const char *ranges = NULL;
    for (size_t i = 0; i < COUNT_OF(CLASSES); i++)
        if (bytes_equal(bytes_of_string(CLASSES[i].name), (Bytes){(const uint8_t *)name, length}))
            ranges = CLASSES[i].ranges;
    REQUIRE(rewriter->call, ranges, "the pattern names an unknown class");
    // RE2 folds case before it negates a class, and GRegex would fold these members afterward.
    if (negated && rewriter->may_fold_case &&
        (string_equal(ranges, "AZ") || string_equal(ranges, "az")))
        call_beyond(rewriter->call, "the oracle does not fold the case of a negated class");
    buffer_format(&rewriter->out, "%s%s", rewriter->in_set ? "" : "[", negated ? "[:^ascii:]" : "");
    for (int character = 0; character < 128; character++) {
        // The table cannot hold a zero byte, which is in the same classes as the byte after it.
        bool member = false;
        for (const char *range = ranges; *range; range += 2)
            member |= range[0] <= GREATER(character, 1) && character <= range[1];
        if (member != negated)
            buffer_format(&rewriter->out, "\\x%02x", character);
    }
    buffer_format(&rewriter->out, "%s", rewriter->in_set ? "" : "]");
}

static void rewrite_escape(Rewriter *rewriter) {
    const char *next = rewriter->next;
    char letter = next[1], lower = g_ascii_tolower(letter);
    REQUIRE(rewriter->call, letter, "the pattern ends in a backslash");
    if (letter == 'C')
        call_beyond(rewriter->call, "the oracle does not match single bytes of a character");
    if (strchr("dsw", lower)) {
        write_class(rewriter, &lower, 1, letter != lower);
    } else if (letter == 'v') {
        buffer_format(&rewriter->out, "\\x0b");
    } else if (lower == 'b' && !rewriter->in_set) {
        buffer_format(&rewriter->out, "(?(?<=" WORD ")(?%c" WORD ")|(?%c" WORD "))",
                      letter == 'b' ? '!' : '=', letter == 'b' ? '=' : '!');
    } else if (letter == 'Q' && !rewriter->in_set) {
        const char *end = strstr(next, "\\E");
        copy(rewriter, end ? (size_t)(end - next) : strlen(next));
        buffer_format(&rewriter->out, "\\E");
        rewriter->next += end ? 2 : 0;
        return;
    } else {
        bool octal =
            letter == '0' || (strchr("1234567", letter) && next[2] >= '0' && next[2] < '8');
        REQUIRE(rewriter->call, !g_ascii_isalnum(letter) || octal || strchr("afnrtxpPAz", letter),
                "RE2 has no escape \\%c", letter);
        const char *brace = strchr("xpP", letter) && next[2] == '{' ? strchr(next, '}') : NULL;
        copy(rewriter, brace ? (size_t)(brace + 1 - next) : 2);
        return;
    }
    rewriter->next += 2;
}

static void rewrite_set_member(Rewriter *rewriter) {
    const char *next = rewriter->next;
    if (g_str_has_prefix(next, "[:")) {
        const char *name = next + 2 + (next[2] == '^');
        size_t length = strspn(name, G_CSET_a_2_z);
        if (length > 1 && g_str_has_prefix(name + length, ":]")) {
            write_class(rewriter, name, length, next[2] == '^');
            rewriter->next = name + length + 2;
            return;
        }
    }
    rewriter->in_set = *next != ']';
    copy(rewriter, 1);
}

// The length of the repetition operator that comes next, or 0.
static size_t repeat_length(const Rewriter *rewriter) {
    const char *next = rewriter->next;
    size_t length = strchr("*+?", *next) != NULL;
    if (*next == '{' && g_ascii_isdigit(next[1])) {
        char *end = NULL;
        uint64_t most = g_ascii_strtoull(next + 1, &end, 10);
        if (*end == ',' && g_ascii_isdigit(*++end))
            most = g_ascii_strtoull(end, &end, 10);
        length = *end == '}' ? (size_t)(end + 1 - next) : 0;
        REQUIRE(rewriter->call, !length || most <= MOST_REPEATS,
                "a count in the pattern is too high");
    }
    return length && next[length] == '?' ? length + 1 : length;
}

static size_t group_opening_length(Rewriter *rewriter) {
    const char *next = rewriter->next;
    REQUIRE(rewriter->call, next[1] != '*', "a repetition in the pattern has nothing to repeat");
    if (next[1] != '?')
        return 1;
    const char *name = next + 2 + (next[2] == 'P');
    size_t flag_count = strspn(next + 2, "imsU-");
    char after_flags = next[2 + flag_count];
    rewriter->may_fold_case |= memchr(next + 2, 'i', flag_count) != NULL;
    REQUIRE(rewriter->call,
            after_flags == ':' || after_flags == ')' ||
                (*name == '<' && name[1] != '=' && name[1] != '!'),
            "RE2 has no such kind of group");
    return 2;
}

static void rewrite_syntax(Rewriter *rewriter, bool after_repeat) {
    const char *next = rewriter->next;
    size_t length = repeat_length(rewriter);
    if (length) {
        REQUIRE(rewriter->call, !after_repeat, "RE2 does not repeat a repetition");
        rewriter->after_repeat = true;
    } else if (*next == '(') {
        length = group_opening_length(rewriter);
        rewriter->depth++;
    } else if (*next == ')') {
        REQUIRE(rewriter->call, rewriter->depth--, "the pattern closes a group that is not open");
    } else if (*next == '[') {
        length = 1 + (next[1] == '^');
        length += next[length] == ']';
        rewriter->in_set = true;
    } else if (*next == '{') {
        buffer_format(&rewriter->out, "\\");
    }
    copy(rewriter, GREATER(length, 1));
}

static const char *rewritten_pattern(Call *call) {
    const Attribute *pattern = node_attribute(call->node, "pattern");
    REQUIRE(call, pattern, "there is no pattern");
    Rewriter rewriter = {call, (const char *)pattern->text.data, {call->arena}};
    REQUIRE(call, g_utf8_validate_len(rewriter.next, pattern->text.size, NULL),
            "the pattern is not UTF-8, or holds a zero byte");
    call_spend(call, 128.0L * pattern->text.size);
    buffer_format(&rewriter.out, "(*LF)\\A(?:");
    while (*rewriter.next) {
        bool after_repeat = rewriter.after_repeat;
        rewriter.after_repeat = false;
        if (*rewriter.next == '\\')
            rewrite_escape(&rewriter);
        else if (rewriter.in_set)
            rewrite_set_member(&rewriter);
        else
            rewrite_syntax(&rewriter, after_repeat);
    }
    REQUIRE(call, !rewriter.in_set && !rewriter.depth, "the pattern leaves a bracket open");
    buffer_format(&rewriter.out, ")\\z");
    return buffer_text(&rewriter.out);
}

static bool is_utf8(Bytes text) {
    const char *next = (const char *)text.data, *end = next + text.size;
    while (!g_utf8_validate_len(next, (size_t)(end - next), &next))
        if (*next++)
            return false;
    return true;
}

// This holds memory outside the arena, so it returns its failure instead of leaving the kernel.
static bool match_all(const char *pattern, const Allowed *x, Allowed *y, Error *error) {
    g_autoptr(GError) failure = NULL;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_DOLLAR_ENDONLY, 0, &failure);
    if (!regex)
        return FAIL(error, "GRegex does not take the pattern");
    for (size_t i = 0; i < x->count; i++) {
        Cell cell = allowed_get(x, i);
        if (!is_utf8(*cell.text))
            return FAIL(error, "a string is not UTF-8");
        bool matches = g_regex_match_full(regex, (const char *)cell.text->data,
                                          (gssize)cell.text->size, 0, 0, NULL, &failure);
        if (failure)
            return FAIL(error, "a match takes too many steps");
        y->cells[i] = cell.open ? cell_open(cell.rule, matches) : cell_exact(matches);
    }
    return true;
}

static void run_full_match(Call *call) {
    const Allowed *x = call->inputs[0];
    const char *pattern = rewritten_pattern(call);
    Allowed *y = call_output(call, 0, TYPE_BOOL, &x->shape);
    Error error;
    for (int limit = FIRST_LIMIT; limit <= LAST_LIMIT; limit *= 10) {
        call_spend(call, (Number)x->count * limit / MATCH_STEPS_PER_ORACLE_STEP);
        if (match_all(arena_format(call->arena, "(*LIMIT_MATCH=%d)%s", limit, pattern), x, y,
                      &error))
            return;
    }
    call_beyond(call, "%s", error.message);
}

const Operator REGEX_OPERATORS[] = {
    {"RegexFullMatch", run_full_match},
    {0},
};
