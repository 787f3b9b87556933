// String attributes that pick one of a few modes.
#pragma once

#include "oracle/call.h"

// The place of the attribute's value in a list of names that ends with NULL.
static inline int attribute_choice(Call *call, const char *attribute, const char *const *names) {
    const char *value = node_string(call->node, attribute);
    for (int i = 0; names[i]; i++)
        if (string_equal(names[i], value))
            return i;
    call_invalid(call, "attribute '%s' has a value that this version does not know", attribute);
}
