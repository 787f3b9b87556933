#include "oracle/operators/conversion/number_text.h"

#include "model/describe.h"
#include "oracle/rounding.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

static const Rule RULE_NOT_A_LITERAL = {
    "cast-string-not-a-number", BASIS_UNDEFINED,
    "a string has a value only if it is a decimal literal, INF or NaN, and as an integer only if "
    "it is plain digits that fit the type",
    .permits_error = true};
static const Rule RULE_LITERAL_RANGE = {
    "cast-string-range", BASIS_SILENT,
    "a literal that is too large or too small for the type may be rounded or refused",
    .permits_error = true};
static const Rule RULE_SPELLING = {
    "cast-number-spelling", BASIS_SILENT,
    "no rule says how a float or a bool is spelled as a string, or with how many digits"};
static const Rule RULE_DECIMAL_DIGITS = {"cast-integer-spelling", BASIS_CUSTOM,
                                         "an integer is written as its decimal digits"};

typedef enum { LITERAL_NONE, LITERAL_INTEGER, LITERAL_REAL, LITERAL_SPECIAL } Literal;

static size_t skip_digits(const char **cursor) {
    size_t count = strspn(*cursor, "0123456789");
    *cursor += count;
    return count;
}

static bool skip_one_of(const char **cursor, const char *characters) {
    bool found = **cursor && strchr(characters, **cursor);
    *cursor += found;
    return found;
}

// strtold takes more than Cast does: spaces, hexadecimal, "infinity" and NaN with a payload.
static Literal classify(const char *text) {
    if (g_ascii_strcasecmp(text, "nan") == 0)
        return LITERAL_SPECIAL;
    skip_one_of(&text, "+-");
    if (g_ascii_strcasecmp(text, "inf") == 0)
        return LITERAL_SPECIAL;
    size_t digits = skip_digits(&text);
    if (digits && !*text)
        return LITERAL_INTEGER;
    if (skip_one_of(&text, "."))
        digits += skip_digits(&text);
    if (skip_one_of(&text, "eE")) {
        skip_one_of(&text, "+-");
        if (!skip_digits(&text))
            return LITERAL_NONE;
    }
    return digits && !*text ? LITERAL_REAL : LITERAL_NONE;
}

static Cell read_float(Call *call, ElementType type, const char *text, Literal literal) {
    // Rounding first to a Number, or first to float64, can each tip a tie in the final type.
    Cell cell = cell_exact(g_ascii_strtod(text, NULL));
    if (type != TYPE_FLOAT64)
        cell_include(&cell, strtold(text, NULL));
    cell.signed_zero = true;
    ElementType parsed_as = type == TYPE_FLOAT64 ? type : TYPE_FLOAT32;
    Number size = fabsl(round_to_float(parsed_as, cell.nominal));
    bool is_zero = strcspn(text, "123456789") >= strcspn(text, "eE");
    if (literal != LITERAL_SPECIAL && !is_zero &&
        (isinf(size) || size < call_math(call, parsed_as)->least_normal))
        call_excuse(call, &RULE_LITERAL_RANGE);
    return cell;
}

Cell cell_from_text(Call *call, ElementType type, Cell text) {
    size_t size = text.text->size;
    call_spend(call, size);
    char *characters = SCRATCH(call, char, size + 1);
    if (size)
        memcpy(characters, text.text->data, size);
    Literal literal = strlen(characters) == size ? classify(characters) : LITERAL_NONE;
    Number value = literal == LITERAL_NONE ? 0 : strtold(characters, NULL);
    if (text.open) {
        // Any text may stand there, and so one that is not a number.
        call_excuse(call, &RULE_NOT_A_LITERAL);
        return cell_open(text.rule, value);
    }
    if (type_is_float(type) && literal != LITERAL_NONE)
        return read_float(call, type, characters, literal);
    const TypeFacts *facts = type_facts(type);
    bool fits = literal == LITERAL_INTEGER && value >= facts->lowest && value <= facts->largest;
    return fits ? cell_exact(value) : cell_open(&RULE_NOT_A_LITERAL, value);
}

Cell cell_to_text(Call *call, ElementType type, Cell x) {
    Bytes *text = SCRATCH(call, Bytes, 1);
    *text = bytes_of_string(
        describe_number(call->arena, type == TYPE_BOOL ? TYPE_UINT8 : type, x.nominal));
    Cell y = cell_text(text);
    y.open = !type_is_integer(type) || !cell_is_exact(x);
    if (x.open)
        y.rule = x.rule;
    else if (type_is_integer(type))
        y.rule = y.open ? &RULE_ROUNDING : &RULE_DECIMAL_DIGITS;
    else
        y.rule = &RULE_SPELLING;
    return y;
}
