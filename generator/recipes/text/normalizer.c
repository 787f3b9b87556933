// StringNormalizer.
#include "generator/recipes/drawing.h"

static void draw_normalizer(Step *step) {
    enum { MOST_STOP_WORDS = 3 };
    Choices *choices = step->choices;
    Shape row = SHAPE(1, builder_dim(step->builder));
    // Shape inference refuses [1, C] unless it is told the 1.
    bool as_row = !step->builder->features.symbolic_dims && choose_percent(choices, 40);
    const Allowed *x = step_operand(step, 0,
                                    as_row ? (Need){&row, .nonempty = true, .fresh = true}
                                           : (Need){RANKS(1, 1), .nonempty = true});
    Bytes *words = NEW_ARRAY(step->arena, Bytes, MOST_STOP_WORDS);
    size_t count = choose_below(choices, MOST_STOP_WORDS + 1);
    for (size_t i = 0; i < count; i++)
        words[i] = choose_percent(choices, 50)
                       ? *allowed_get(x, choose_below(choices, x->count)).text
                       : bytes_of_string(CHOOSE(choices, const char *, "A", "aB", "A B", "inf"));
    if (count)
        step_attribute(step, (Attribute){"stopwords", ATTRIBUTE_STRINGS, .texts = {words, count}});
    STEP_ONE_OF(step, "case_change_action", "NONE", "LOWER", "UPPER");
    step_flag(step, "is_case_sensitive", 50);
    if (step->builder->features.open)
        STEP_ONE_OF(step, "locale", "C", "C.UTF-8", "en_US.UTF-8");
}

const Recipe NORMALIZER_RECIPES[] = {
    {"StringNormalizer", draw_normalizer, .percent = 30},
    {0},
};
