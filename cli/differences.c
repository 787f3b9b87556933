#include "cli/differences.h"

#include "cli/terminal.h"
#include "support/text.h"

static double relative_size(const Difference *difference) {
    return difference->mean == 0 ? 0 : difference->mean / difference->size;
}

static const char *figure(Arena *arena, double value) {
    return isnan(value) ? NULL : arena_format(arena, "%.2g", value);
}

void print_differences(Arena *arena, FILE *stream, Differences differences) {
    Table table = {arena};
    TABLE_ROW(&table, "output", "result", "largest", "rms", "relative", "noise");
    FOR_EACH (each, differences) {
        const char *name = text_printable(arena, each->name),
                   *result = each->differs ? "differs" : "agrees";
        if (each->form)
            TABLE_ROW(&table, name, result, NULL, NULL, NULL, NULL,
                      text_printable(arena, each->form));
        else
            TABLE_ROW(&table, name, result, figure(arena, each->largest), figure(arena, each->mean),
                      figure(arena, relative_size(each)), figure(arena, each->noise));
    }
    table_print(&table, stream);
}

// JSON has no infinity.
static json_t *json_figure(const Difference *difference, double value) {
    return !difference->form && isfinite(value) ? json_real(value) : json_null();
}

json_t *differences_json(Differences differences) {
    json_t *rows = json_array();
    FOR_EACH (each, differences)
        json_array_append_new(
            rows, json_pack("{so sb so so so so so}", "name", json_text(each->name), "differs",
                            each->differs, "largest", json_figure(each, each->largest), "rms",
                            json_figure(each, each->mean), "relative",
                            json_figure(each, relative_size(each)), "noise",
                            json_figure(each, each->noise), "form", json_text(each->form)));
    return rows;
}
