// TfIdfVectorizer, which counts how often each n-gram of a pool occurs in each row.
#include "oracle/arithmetic.h"
#include "oracle/choice.h"

static const Rule LISTED_TWICE = {"ngram-listed-twice", BASIS_SILENT,
                                  "an n-gram or an output index that is listed twice has no "
                                  "stated count",
                                  .permits_error = true};

typedef enum { COUNTS, WEIGHTED_PRESENCE, WEIGHTED_COUNTS } Mode;

typedef struct {
    const Cell *tokens;
    size_t length, column;
    Number weight;
    bool repeated;
} Gram;

typedef struct {
    Gram *items;
    size_t count, width;
} Pool;

static const Cell *pool_tokens(Call *call, size_t *count) {
    Integers numbers = node_ints(call->node, "pool_int64s");
    Texts texts = node_strings(call->node, "pool_strings");
    bool of_texts = call->inputs[0]->type == TYPE_STRING;
    REQUIRE(call, of_texts ? texts.count && !numbers.count : numbers.count && !texts.count,
            "there must be one pool, of the input's type");
    *count = numbers.count + texts.count;
    Cell *tokens = SCRATCH(call, Cell, *count);
    for (size_t i = 0; i < *count; i++)
        tokens[i] = of_texts ? cell_text(&texts.items[i]) : cell_exact(numbers.items[i]);
    return tokens;
}

static bool same_tokens(const Arithmetic *math, const Gram *a, const Gram *b) {
    bool same = a->length == b->length;
    for (size_t i = 0; same && i < a->length; i++)
        same = cell_equal(math, a->tokens[i], b->tokens[i]).nominal != 0;
    return same;
}

static Pool read_pool(Call *call) {
    Integers starts = node_ints(call->node, "ngram_counts");
    Integers columns = node_ints(call->node, "ngram_indexes");
    Floats weights = node_floats(call->node, "weights");
    REQUIRE(call, !weights.count || weights.count == columns.count,
            "weights and ngram_indexes differ in length");
    size_t token_count = 0;
    const Cell *tokens = pool_tokens(call, &token_count);
    Pool pool = {SCRATCH(call, Gram, columns.count)};
    for (size_t length = 1; length <= starts.count; length++) {
        int64_t start = starts.items[length - 1];
        int64_t end = length < starts.count ? starts.items[length] : (int64_t)token_count;
        REQUIRE(call,
                0 <= start && start <= end && end <= (int64_t)token_count &&
                    (size_t)(end - start) % length == 0,
                "ngram_counts does not divide the pool into n-grams");
        for (; start < end; start += (int64_t)length, pool.count++) {
            size_t i = pool.count;
            REQUIRE(call,
                    i < columns.count && columns.items[i] >= 0 && columns.items[i] < INT64_MAX,
                    "an n-gram has no valid index");
            pool.items[i] = (Gram){tokens + start, length, (size_t)columns.items[i],
                                   weights.count ? weights.items[i] : 1};
            pool.width = GREATER(pool.width, pool.items[i].column + 1);
        }
    }
    REQUIRE(call, pool.count && pool.count == columns.count,
            "ngram_indexes does not have one element for each n-gram");
    call_spend(call, (Number)pool.count * token_count);
    for (Gram *a = pool.items; a < pool.items + pool.count; a++)
        for (Gram *b = pool.items; b < a; b++)
            if (a->column == b->column || same_tokens(call->inputs[0]->math, a, b))
                a->repeated = b->repeated = true;
    return pool;
}

static Cell occurrences(Call *call, const Gram *gram, const Cell *row, size_t length,
                        size_t most_skipped) {
    const Arithmetic *math = call_math(call, TYPE_INT64);
    Cell count = cell_exact(0);
    size_t widest_step = gram->length == 1 ? 1 : LESSER(most_skipped, length) + 1;
    call_spend(call, (Number)widest_step * length * gram->length);
    for (size_t step = 1; step <= widest_step; step++)
        for (size_t start = 0; start + (gram->length - 1) * step < length; start++) {
            Cell found = cell_exact(true);
            for (size_t i = 0; i < gram->length && !cell_is(found, false); i++)
                found =
                    cell_min(math, found, cell_equal(math, row[start + i * step], gram->tokens[i]));
            count = cell_add(math, count, found);
        }
    return count;
}

static Cell weighted(const Arithmetic *math, Mode mode, Cell count, Number weight) {
    if (mode == COUNTS)
        return count;
    if (mode == WEIGHTED_PRESENCE)
        count = cell_min(math, count, cell_exact(1));
    // A runtime may add the weight once for each occurrence.
    Cell product = cell_multiply(math, count, cell_flush(math, cell_exact(weight)));
    if (count.high > 2 && !product.open && weight != floorl(weight))
        product = cell_widen(product, count.high * math->sum_unit, 0);
    return product.nan && cell_spans(count, 0)
               ? cell_under(&RULE_ZERO_TIMES_SPECIAL, cell_union(product, cell_exact(0)))
               : product;
}

static void run_vectorizer(Call *call) {
    static const char *const MODES[] = {"TF", "IDF", "TFIDF", NULL};
    const Allowed *x = call->inputs[0];
    Mode mode = (Mode)attribute_choice(call, "mode", MODES);
    int64_t shortest = node_int(call->node, "min_gram_length");
    int64_t longest = node_int(call->node, "max_gram_length");
    int64_t most_skipped = node_int(call->node, "max_skip_count");
    REQUIRE(call, x->shape.rank == 1 || x->shape.rank == 2, "the shape is not [C] or [N, C]");
    REQUIRE(call, 1 <= shortest && shortest <= longest && most_skipped >= 0,
            "the lengths of n-grams, or the skips, are out of range");
    Pool pool = read_pool(call);
    Shape shape = x->shape;
    size_t length = (size_t)shape.dims[shape.rank - 1];
    shape.dims[shape.rank - 1] = (int64_t)pool.width;
    Allowed *y = call_output(call, 0, TYPE_FLOAT32, &shape);
    const Cell *tokens = call_cells(call, x);
    size_t rows = shape_span(&shape, 0, shape.rank - 1);
    call_spend(call, (Number)rows * pool.count);
    for (size_t row = 0; row < rows; row++)
        FOR_EACH (gram, pool) {
            bool counted = gram->length >= (size_t)shortest && gram->length <= (size_t)longest;
            Cell count = counted ? occurrences(call, gram, tokens + row * length, length,
                                               (size_t)most_skipped)
                                 : cell_exact(0);
            Cell value = weighted(y->math, mode, count, gram->weight);
            allowed_put(y, row * pool.width + gram->column,
                        gram->repeated ? cell_open(&LISTED_TWICE, value.nominal) : value);
        }
}

const Operator NGRAMS_OPERATORS[] = {
    {"TfIdfVectorizer", run_vectorizer},
    {0},
};
