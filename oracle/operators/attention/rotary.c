// RotaryEmbedding, which turns pairs of elements by an angle that belongs to their token.
#include "oracle/operators/attention/heads.h"
#include "oracle/sum.h"

#include <inttypes.h>

// The cosines and sines of one token.
typedef struct {
    const Cell *cosines, *sines;
    const Rule *open; // set if the token's position is not known, or has no row in the caches
} Angles;

typedef struct {
    Heads x;
    Allowed *y;
    size_t pairs;
    bool interleaved;
} Rotation;

static Cell turned(const Arithmetic *math, Cell cosine, Cell along, Cell sine, Cell across) {
    Sum sum = sum_begin(math);
    sum_add_product(&sum, cosine, along);
    sum_add_product(&sum, sine, across);
    return sum_end(&sum);
}

static void rotate(const Rotation *rotation, size_t offset, Angles angles) {
    Allowed *y = rotation->y;
    for (size_t i = 0; i < rotation->pairs; i++) {
        size_t first = offset + (rotation->interleaved ? 2 * i : i);
        size_t second = first + (rotation->interleaved ? 1 : rotation->pairs);
        Cell a = rotation->x.cells[first], b = rotation->x.cells[second];
        if (angles.cosines) {
            Cell cosine = angles.cosines[i], sine = angles.sines[i];
            Cell real = turned(y->math, cosine, a, cell_negate(y->math, sine), b);
            b = turned(y->math, cosine, b, sine, a);
            a = real;
        }
        allowed_put(y, first, angles.open ? cell_open(angles.open, a.nominal) : a);
        allowed_put(y, second, angles.open ? cell_open(angles.open, b.nominal) : b);
    }
    for (size_t i = offset + 2 * rotation->pairs; i < offset + rotation->x.size; i++)
        y->cells[i] = rotation->x.cells[i];
}

// A negative position counts from the end in the definition's code, but is never said to be valid.
static Angles angles_at(Angles caches, Cell position, Number rows, size_t pairs) {
    Angles angles = {0};
    Number row = position.nominal + (position.nominal < 0 ? rows : 0);
    if (row >= 0 && row < rows)
        angles = (Angles){caches.cosines + (size_t)row * pairs, caches.sines + (size_t)row * pairs};
    if (position.open)
        angles.open = position.rule;
    else if (position.low < 0 || position.high >= rows)
        angles.open = &RULE_INDEX_RANGE;
    else if (!cell_is_exact(position))
        angles.open = &RULE_ROUNDING;
    return angles;
}

static size_t pair_count(Call *call, const Heads *x) {
    int64_t given = node_int(call->node, "rotary_embedding_dim");
    int64_t rotated = given ? given : (int64_t)x->size;
    REQUIRE(call, x->size % 2 == 0, "the head size is odd");
    REQUIRE(call, rotated >= 0 && rotated <= (int64_t)x->size && rotated % 2 == 0,
            "%" PRId64 " elements of a head cannot be paired", rotated);
    return (size_t)rotated / 2;
}

static void run_rotary_embedding(Call *call) {
    const Allowed *input = call->inputs[0], *cosines = call->inputs[1], *sines = call->inputs[2];
    const Allowed *positions = call_input(call, 3);
    Heads x = call_heads(call, input, "num_heads");
    Rotation rotation = {x, call_output(call, 0, input->type, &input->shape), pair_count(call, &x),
                         node_int(call->node, "interleaved")};
    int64_t batch = (int64_t)x.batch, tokens = (int64_t)x.tokens, pairs = (int64_t)rotation.pairs;
    Shape cache = positions ? SHAPE(cosines->shape.dims[0], pairs) : SHAPE(batch, tokens, pairs);
    REQUIRE(call, shape_equal(&cosines->shape, &cache) && shape_equal(&sines->shape, &cache),
            "the caches do not hold one angle for each pair and position");
    REQUIRE(call, !positions || shape_equal(&positions->shape, &SHAPE(batch, tokens)),
            "position_ids is not one position for each token");
    Angles caches = {call_cells(call, cosines), call_cells(call, sines)};
    Number rows = (Number)shape_span(&cache, 0, cache.rank - 1);
    for (size_t i = 0; (input->count || positions) && i < x.batch * x.tokens; i++) {
        Cell position = positions ? allowed_get(positions, i) : cell_exact((Number)i);
        Angles angles = angles_at(caches, position, rows, rotation.pairs);
        if (angles.open)
            call_note_rule(call, angles.open);
        for (size_t head = 0; input->count && head < x.heads; head++)
            rotate(&rotation, heads_offset(&x, i / x.tokens, head, i % x.tokens), angles);
    }
}

const Operator ROTARY_OPERATORS[] = {
    {"RotaryEmbedding", run_rotary_embedding},
    {0},
};
