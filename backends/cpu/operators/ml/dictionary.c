#include "backends/cpu/operators/ml/dictionary.h"

#include <math.h>

// For a number it is the whole key.
static uint64_t digest(const Dictionary *dictionary, const Tensor *tensor, size_t index) {
    if (tensor->type == TYPE_STRING) {
        Bytes text = tensor_texts(tensor)[index];
        uint64_t hash = 0;
        for (size_t i = 0; i < text.size; i++)
            hash = hash * 31 + text.data[i];
        return hash;
    }
    if (type_is_float(tensor->type) && !dictionary->by_bits) {
        double value = cpu_real(tensor, index);
        if (value == 0 || isnan(value))
            return value == 0 ? 0 : UINT64_MAX;
    }
    return tensor_get_bits(tensor, index);
}

// The slot that holds the key, or the empty one where it belongs.
static size_t slot_of(const Dictionary *dictionary, const Tensor *tensor, size_t index) {
    const Tensor *keys = &dictionary->keys;
    uint64_t own = digest(dictionary, tensor, index);
    size_t slot = ((own ^ own >> 32) * 0x9e3779b97f4a7c15) >> 32 & dictionary->mask;
    for (; dictionary->slots[slot]; slot = (slot + 1) & dictionary->mask) {
        size_t place = dictionary->slots[slot] - 1;
        if (keys->type == TYPE_STRING
                ? bytes_equal(tensor_texts(keys)[place], tensor_texts(tensor)[index])
                : digest(dictionary, keys, place) == own)
            break;
    }
    return slot;
}

const Dictionary *cpu_dictionary_create(Job *job, const Tensor *keys, bool by_bits) {
    size_t slots = 2;
    while (slots < 2 * keys->count)
        slots *= 2;
    Dictionary *dictionary = job->memo =
        cpu_lasting(job, 1, sizeof *dictionary + slots * sizeof(size_t));
    if (!dictionary)
        return NULL;
    *dictionary = (Dictionary){*keys, by_bits, slots - 1};
    for (size_t i = 0; i < keys->count; i++)
        dictionary->slots[slot_of(dictionary, keys, i)] = i + 1;
    return dictionary;
}

size_t cpu_dictionary_find(const Dictionary *dictionary, const Tensor *tensor, size_t index) {
    return dictionary->slots[slot_of(dictionary, tensor, index)] - 1;
}
