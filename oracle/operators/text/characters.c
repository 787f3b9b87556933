#include "oracle/operators/text/characters.h"

#include <glib.h>

Cell text_cell(Call *call, Bytes text, const Rule *open) {
    Cell cell = cell_text(CLONE(call->arena, &text));
    cell.open = open;
    cell.rule = open;
    return cell;
}

bool has_disputed_whitespace(Bytes text) {
    enum { FILE_SEPARATOR = 0x1c, NEXT_LINE = 0x85 };
    for (size_t i = 0; i < text.size; i++) {
        gunichar character =
            g_utf8_get_char_validated((const char *)text.data + i, (gssize)(text.size - i));
        if (character != ' ' &&
            (is_blank(text.data[i]) || character == NEXT_LINE ||
             (character >= FILE_SEPARATOR && character < ' ') || g_unichar_isspace(character)))
            return true;
    }
    return false;
}
