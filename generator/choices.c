#include "generator/choices.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

Choices choices_from_seed(uint64_t seed, uint64_t index) {
    return (Choices){.state = XXH3_64bits_withSeed(&index, sizeof index, seed)};
}

uint64_t choose_below(Choices *choices, uint64_t bound) {
    if (bound <= 1)
        return 0;
    if (!choices->bytes.size) {
        choices->state++;
        uint64_t drawn = XXH3_64bits(&choices->state, sizeof choices->state);
        return (uint64_t)((unsigned __int128)drawn * bound >> 64);
    }
    uint64_t value = 0;
    for (uint64_t span = bound - 1; span && choices->bytes.size; span >>= 8, choices->bytes.size--)
        value = value << 8 | *choices->bytes.data++;
    return value % bound;
}

int64_t choose_between(Choices *choices, int64_t least, int64_t most) {
    return most <= least ? least
                         : (int64_t)((uint64_t)least +
                                     choose_below(choices, (uint64_t)most - (uint64_t)least + 1));
}

bool choose_percent(Choices *choices, int percent) {
    return percent >= 100 || (percent > 0 && (int)choose_below(choices, 100) >= 100 - percent);
}

double choose_real(Choices *choices, double least, double most) {
    return least + (most - least) * 0x1p-32 * (double)choose_below(choices, 1ULL << 32);
}

size_t choose_weighted(Choices *choices, const uint32_t *weights, size_t count) {
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    uint64_t point = choose_below(choices, total);
    size_t index = 0;
    while (index < count && point >= weights[index])
        point -= weights[index++];
    return index;
}

void choose_shuffle(Choices *choices, void *items, size_t count, size_t size) {
    for (; count > 1; count--) {
        uint8_t *last = (uint8_t *)items + (count - 1) * size;
        uint8_t *other = (uint8_t *)items + choose_below(choices, count) * size;
        for (size_t i = 0; i < size; i++) {
            uint8_t kept = last[i];
            last[i] = other[i];
            other[i] = kept;
        }
    }
}

Choices choices_branch(Choices *choices) {
    return choices_from_seed(choose_below(choices, 1U << 24), 0);
}
