#include "backends/engine.h"

#include <malloc.h>
#include <string.h>

// Each call of mallopt also tidies the whole heap.
static void set_poison(int byte) {
    static int present;
    if (byte != present)
        mallopt(M_PERTURB, present = byte);
}

void poison_fresh_memory(const Request *request) { set_poison(request->timed ? 0 : 0x3a); }

void poison_pause(void) { set_poison(0); }

const char *options_find(Options options, const char *key) {
    FOR_EACH (option, options)
        if (string_equal(option->key, key))
            return option->value;
    return NULL;
}

Property option_from_text(Arena *arena, const char *text) {
    size_t length = strcspn(text, "=");
    return (Property){arena_copy(arena, text, length), text + length + (text[length] != '\0')};
}
