#include "oracle/manner.h"

#include <glib.h>
#include <xxhash.h>

static uint64_t next_bits(Plain *plain) {
    plain->state++;
    return XXH3_64bits_withSeed(&plain->state, sizeof plain->state, plain->manner.seed);
}

void plain_prepare_draws(Arena *arena, Plain *plain, size_t places, size_t block) {
    size_t count = places + block;
    double *draws = NEW_ARRAY(arena, double, count);
    for (size_t i = 0; i < count; i++) {
        double draw = (double)(int64_t)next_bits(plain) * 0x1p-63;
        draw = i && plain->manner.uniform ? draws[0] : draw;
        draws[i] = plain->manner.side ? copysign(draw, plain->manner.side) : draw;
    }
    plain->draws = draws;
    plain->places = places;
}

const double *plain_draws(Plain *plain) { return plain->draws + next_bits(plain) % plain->places; }

bool plain_toss(Plain *plain) { return next_bits(plain) & 1; }

bool node_draws(const Node *node) {
    return !node->domain && (g_str_has_prefix(node->op, "Random") || node_is(node, "Bernoulli") ||
                             node_is(node, "Multinomial"));
}
