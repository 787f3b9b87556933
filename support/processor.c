#include "support/processor.h"

#include "support/text.h"

#include <glib.h>
#include <string.h>

static const char DECISIVE[] = "avx avx2 avx_vnni avx_vnni_int8 avx512f avx512_vnni avx512_bf16 "
                               "avx512_fp16 amx_int8 asimd asimdhp asimddp i8mm bf16 sve sve2 sme";

static const char *field(Arena *arena, const char *text, const char *keys) {
    const char *value =
        text_capture(arena, arena_format(arena, "(?m)^(?:%s)\\s*: *(.*)$", keys), text);
    return value ? value : "";
}

const char *processor_describe(Arena *arena) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/cpuinfo", &text, NULL, NULL))
        return "";
    Names flags = names_split(arena, field(arena, text, "flags|Features"), " "),
          decisive = names_split(arena, DECISIVE, " "), present = {0};
    FOR_EACH (flag, decisive)
        if (names_contain(flags, *flag))
            LIST_PUSH(arena, present, *flag);
    return arena_format(arena, "%s: %s", field(arena, text, "model name|CPU part"),
                        names_join(arena, present, " "));
}

bool processors_are_alike(const char *first, const char *second) {
    return !*first || !*second || string_equal(strrchr(first, ':'), strrchr(second, ':'));
}
