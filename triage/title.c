#include "triage/title.h"

#include "support/checked.h"
#include "support/files.h"

#include <glib.h>
#include <pthread.h>

enum { LONGEST_MESSAGE = 4000, LONGEST_TITLE = 110 };

static const struct {
    const char *pattern, *replacement;
    bool ends_wrappers;
} REWRITES[] = {
    {"\\s+", " "},
    // Wrappers, round which the cause stands alone.
    {"(Load model from \\S+ failed:|This is an invalid model\\.|Exception during "
     "\\w+:|\\[ONNXRuntimeError\\] : \\d+ : \\w+ :) ?",
     ""},
    {"Non-zero status code returned while running (\\w+) node\\. Name:'.*?' Status Message:",
     "\\1:"},
    {"In Node, \\(\".*?\", (\\w+), .*\\) ?, Error", "\\1:"},
    {"Node \\(.*?\\) Op \\((\\w+)\\)( \\[\\w+\\])?", "\\1:"},
    {"(Exception from|Check '.*?' failed at) \\S+:\\d+:|FrontEnd API failed with \\w+:|Model "
     "wasn't fully converted\\. Failed operations detailed log:|-- \\S+ with a "
     "message:|Summary:.*|\\[\\w+InferenceError\\]|Inference error\\(s\\):|RewriteError:",
     ""},
    {"(\\berror( in \\w+)?: )?OpenCV\\(\\d\\S*\\) \\S+:\\d+: error: \\(-?\\d+:[^)]*\\)( in "
     "function '.*?' >( : >)?)?",
     ""},
    {"END: node: .*? CALLBACK HAS THROWN:", ""},
    {"While validating (ONNX )?node '(<Node\\(|\\w+::)?(\\w+).*?'( with friendly_name '.*?')?:",
     "\\3:"},
    // The errors of later nodes follow from the first.
    {"(\\(op_type:.*?) \\(op_type:.*", "\\1"},
    {"\\(op_type:(\\w+).*?\\):", "\\1:"},
    // A source position, and the signature that follows it.
    {"\\S+\\.(cc|cpp|h|hpp|c|cu):\\d+ ([^()]*?[\\w>=]::[\\w~]+(\\((?:[^()]|(?3))*\\))( "
     "const)?(::<lambda\\(.*?\\)>)*( \\[with .*?\\](?= ))?)?",
     "", .ends_wrappers = true},
    // From here on, what goes is particular to the case.
    {"\\b(node|name|output|input|arg|parameter|Name|Node)( with name)?:? ?(\\((?:[^()]|(?3))*\\))",
     "\\1"},
    {"(?!(?<=\\wn)'t\\b)'[^']*'|\"[^\"]*\"", "_"},
    // The mangled name of a C++ type.
    {"\\bN\\d+[a-z]\\w+E\\b", "T"},
    {"\\b(Node|Output|Input|name|exist):\\S*", "\\1"},
    {"\\b_inlfunc_\\w+|OpType: \\w+", "_"},
    {"\\b(tensor|seq|optional)(\\((?:[^()]|(?2))*\\))", "T"},
    {"\\b(u?int\\d+|b?float\\w*|double|bool|MLFloat16)(_t)?\\b", "T"},
    {"\\bT\\[[\\w,? ]*\\]", "T[]"},
    {"\\bnp\\.T\\((-?\\d+)\\)", "\\1"},
    {"[{\\[(]([-\\d?_, ]|n\\d)*[}\\])]", "[]"},
    // The names that the generator and the minimizer give, also with the next word run into them.
    {"(?<!n')\\b[xcvpty]\\d*((_\\w+)?\\b|(?=[A-Z][a-z]))", "_"},
    {"(?<![A-Za-z_\\d])-?((inf|nan)\\b|0x[0-9a-f]+|\\d[\\d.]*(e[-+]?\\d+)?)", "N"},
    {" +", " "},
};

static GRegex *compiled[COUNT_OF(REWRITES)];

static void compile_rewrites(void) {
    for (size_t i = 0; i < COUNT_OF(REWRITES); i++)
        compiled[i] = g_regex_new(REWRITES[i].pattern, G_REGEX_OPTIMIZE, 0, NULL);
}

static char *rewritten_by(Arena *arena, const char *message, bool wrappers_only) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compile_rewrites);
    g_autofree char *start = g_strndup(message, LONGEST_MESSAGE);
    char *title = arena_adopt(arena, g_utf8_make_valid(start, -1));
    for (size_t i = 0; i < COUNT_OF(REWRITES); i++) {
        char *rewritten = arena_adopt(
            arena, g_regex_replace(compiled[i], title, -1, 0, REWRITES[i].replacement, 0, NULL));
        title = rewritten ? rewritten : title;
        if (wrappers_only && REWRITES[i].ends_wrappers)
            break;
    }
    return g_strstrip(title);
}

const char *message_gist(Arena *arena, const char *message) {
    return rewritten_by(arena, message, true);
}

const char *message_pattern(Arena *arena, const char *message) {
    return rewritten_by(arena, message, false);
}

const char *title_of(Arena *arena, const char *message) {
    char *title = rewritten_by(arena, message, false);
    if (g_utf8_strlen(title, -1) > LONGEST_TITLE)
        *g_utf8_offset_to_pointer(title, LONGEST_TITLE) = 0;
    return title;
}
