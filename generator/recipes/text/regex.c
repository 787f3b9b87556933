// RegexFullMatch, with patterns that often match the usual strings.
#include "generator/step.h"

static void draw_full_match(Step *step) {
    Choices *choices = step->choices;
    step_operand(step, 0, (Need){0});
    Buffer pattern = {step->arena};
    buffer_format(&pattern, "%s", CHOOSE(choices, const char *, "", "", "", "(?i)", "(?s)", "^"));
    for (int64_t atoms = choose_between(choices, 0, 3); atoms > 0; atoms--) {
        const char *atom =
            CHOOSE(choices, const char *, "a", "b", ".", ".", "\\d", "\\w", "\\W", "\\s", "[^a]",
                   "[a-e,]", "[[:alpha:]]", "\\pL", "\u00e9", "(a|b)", "(?:a,?)", "\\x{6587}");
        const char *repeat = CHOOSE(choices, const char *, "", "", "*", "+", "?", "{1,2}", "*?");
        const char *joint = CHOOSE(choices, const char *, "", "", "", "", "|", "\\b", "$");
        buffer_format(&pattern, "%s%s%s", atom, repeat, joint);
    }
    step_string(step, "pattern", buffer_text(&pattern));
}

const Recipe REGEX_RECIPES[] = {
    {"RegexFullMatch", draw_full_match, .percent = 30},
    {0},
};
