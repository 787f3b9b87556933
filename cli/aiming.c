#include "cli/aiming.h"

bool invocation_settings(Invocation *invocation, Settings *settings) {
    Arena *arena = invocation->arena;
    const char *file = flag_value(invocation, "config");
    *settings = settings_default();
    if (file && !settings_read(arena, file, settings, &invocation->error))
        return false;
    // A limit on the command line replaces both of the file's.
    if (flag_value(invocation, "time") || flag_value(invocation, "cases")) {
        settings->seconds = 0;
        settings->cases = 0;
    }
    Names keys = settings_keys(arena);
    FOR_EACH (key, keys) {
        Names values = flag_values(invocation, *key);
        if (values.count && !settings_set(arena, settings, *key, values, &invocation->error))
            return FAIL_IN(&invocation->error, "--%s", *key);
    }
    return true;
}
