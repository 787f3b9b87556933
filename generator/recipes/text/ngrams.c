// TfIdfVectorizer, with a pool that is taken from the input, so that its n-grams occur.
#include "generator/recipes/drawing.h"
#include "oracle/arithmetic.h"

enum { LONGEST_GRAM = 3, MOST_OF_A_LENGTH = 3, MOST_GRAMS = LONGEST_GRAM * MOST_OF_A_LENGTH };

typedef struct {
    Cell tokens[MOST_GRAMS * LONGEST_GRAM];
    int64_t starts[LONGEST_GRAM];
    size_t token_count, gram_count;
} Pool;

// Whether the n-gram just past the end of the pool is in it already.
static bool is_listed(const Pool *pool, const Arithmetic *math, size_t length) {
    for (size_t start = (size_t)pool->starts[length - 1]; start < pool->token_count;
         start += length) {
        size_t same = 0;
        while (same < length &&
               cell_equal(math, pool->tokens[start + same], pool->tokens[pool->token_count + same])
                       .nominal != 0)
            same++;
        if (same == length)
            return true;
    }
    return false;
}

static void add_gram(Step *step, Pool *pool, const Allowed *x, size_t length) {
    static const Bytes ANY_WORD = {(const uint8_t *)"a", 1};
    size_t start = choose_below(step->choices, x->count + 1);
    size_t stride = CHOOSE(step->choices, size_t, 1, 1, 2, 3);
    for (size_t i = 0; i < length; i++) {
        Cell any = x->type == TYPE_STRING ? cell_text(&ANY_WORD) : cell_exact(i);
        pool->tokens[pool->token_count + i] =
            x->count ? allowed_get(x, (start + i * stride) % x->count) : any;
    }
    if (!is_listed(pool, x->math, length)) {
        pool->token_count += length;
        pool->gram_count++;
    }
}

static void set_tokens(Step *step, const Pool *pool) {
    Bytes *texts = NEW_ARRAY(step->arena, Bytes, pool->token_count);
    int64_t numbers[COUNT_OF(pool->tokens)];
    for (size_t i = 0; i < pool->token_count; i++) {
        if (pool->tokens[i].is_text)
            texts[i] = *pool->tokens[i].text;
        else
            numbers[i] = (int64_t)pool->tokens[i].nominal;
    }
    if (pool->tokens->is_text)
        step_attribute(step, (Attribute){"pool_strings", ATTRIBUTE_STRINGS,
                                         .texts = {texts, pool->token_count}});
    else
        step_ints(step, "pool_int64s", (Integers){numbers, pool->token_count});
}

static void draw_columns(Step *step, size_t count) {
    Choices *choices = step->choices;
    int64_t columns[MOST_GRAMS], spacing = CHOOSE(choices, int64_t, 1, 1, 1, 2);
    float *weights = NEW_ARRAY(step->arena, float, count);
    for (size_t i = 0; i < count; i++) {
        columns[i] = (int64_t)i * spacing;
        weights[i] = (float)choose_spaced(choices, -1, 3, 0.125);
    }
    if (choose_percent(choices, 40))
        choose_shuffle(choices, columns, count, sizeof *columns);
    step_ints(step, "ngram_indexes", (Integers){columns, count});
    if (choose_percent(choices, 60))
        step_attribute(step, (Attribute){"weights", ATTRIBUTE_FLOATS, .reals = {weights, count}});
}

static void draw_vectorizer(Step *step) {
    Choices *choices = step->choices;
    const Allowed *x = step_operand(step, 0, (Need){RANKS(1, 2)});
    int64_t lengths = choose_between(choices, 1, LONGEST_GRAM);
    Pool pool = {0};
    for (int64_t length = 1; length <= lengths; length++) {
        pool.starts[length - 1] = (int64_t)pool.token_count;
        for (int64_t left = choose_between(choices, length == lengths, MOST_OF_A_LENGTH); left;
             left--)
            add_gram(step, &pool, x, (size_t)length);
    }
    set_tokens(step, &pool);
    step_ints(step, "ngram_counts", (Integers){pool.starts, (size_t)lengths});
    draw_columns(step, pool.gram_count);
    int64_t longest = choose_percent(choices, 70) ? lengths : choose_between(choices, 1, lengths);
    step_int(step, "max_gram_length", longest);
    step_int(step, "min_gram_length", choose_between(choices, 1, longest));
    step_int(step, "max_skip_count", CHOOSE(choices, int64_t, 0, 0, 1, 2, 5));
    STEP_ONE_OF(step, "mode", "TF", "IDF", "TFIDF");
}

const Recipe NGRAMS_RECIPES[] = {
    {"TfIdfVectorizer", draw_vectorizer, .percent = 60},
    {0},
};
