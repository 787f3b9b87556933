#include "cli/terminal.h"

#include "support/checked.h"
#include "support/clock.h"

#include <glib.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { MOST_COLUMNS = 32, FIRST_LOG_SECONDS = 3, LOG_SECONDS = 10 };

static bool is_terminal(FILE *stream) {
    return isatty(fileno(stream)) && !string_equal(getenv("TERM"), "dumb");
}

void table_add(Table *table, const char *const *cells, size_t count) {
    Names row = {0};
    for (size_t i = 0; i < LESSER(count, MOST_COLUMNS); i++)
        LIST_PUSH(table->arena, row, cells[i] ? cells[i] : "-");
    while (row.count && !*row.items[row.count - 1])
        row.count--;
    LIST_PUSH(table->arena, table->rows, row);
}

static const char *colour_of(const char *cell) {
    static const char *const COLOURS[VERDICT_COUNT] = {"2", "32", "2", "33", "31", "1;31"};
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (string_equal(cell, verdict_name(verdict)))
            return COLOURS[verdict];
    return NULL;
}

void table_print(const Table *table, FILE *stream) {
    long widths[MOST_COLUMNS] = {0};
    FOR_EACH (row, table->rows)
        for (size_t i = 0; i < row->count; i++)
            widths[i] = GREATER(widths[i], g_utf8_strlen(row->items[i], -1));
    bool coloured = is_terminal(stream) && !getenv("NO_COLOR");
    FOR_EACH (row, table->rows) {
        for (size_t i = 0; i < row->count; i++) {
            const char *cell = row->items[i],
                       *colour = row == table->rows.items ? "1" : colour_of(cell);
            if (coloured && colour)
                fprintf(stream, "  \033[%sm%s\033[0m", colour, cell);
            else
                fprintf(stream, "  %s", cell);
            if (i + 1 < row->count)
                fprintf(stream, "%*s", (int)(widths[i] - g_utf8_strlen(cell, -1)), "");
        }
        fputc('\n', stream);
    }
}

const char *text_shortened(Arena *arena, const char *text, size_t length) {
    if ((size_t)g_utf8_strlen(text, -1) <= length)
        return text;
    return arena_format(arena, "%.*s...",
                        (int)(g_utf8_offset_to_pointer(text, (glong)length - 3) - text), text);
}

Progress progress_begin(void) {
    bool live = is_terminal(stderr);
    return (Progress){wall_seconds() + (live ? 0.2 : FIRST_LOG_SECONDS), live};
}

bool progress_is_due(const Progress *progress) { return wall_seconds() >= progress->next_time; }

void progress_show(Progress *progress, const char *format, ...) {
    if (!progress_is_due(progress))
        return;
    progress->next_time = wall_seconds() + (progress->live ? 0.1 : LOG_SECONDS);
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (!progress->live) {
        fprintf(stderr, "%s\n", line);
        return;
    }
    // A line that wraps could not be drawn over.
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    fprintf(stderr, "\r%.*s\033[K", size.ws_col ? size.ws_col - 1 : 79, line);
    progress->drawn = true;
}

void progress_clear(Progress *progress) {
    if (progress->drawn)
        fputs("\r\033[K", stderr);
    progress->drawn = false;
}
