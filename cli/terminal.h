// Tables, colour and progress for people at a terminal, and plain lines for a log.
#pragma once

#include "model/symptom.h"
#include "support/list.h"

#include <stdio.h>

typedef struct {
    Arena *arena;
    LIST(Names) rows; // the first is the heading
} Table;

#define TABLE_ROW(table, ...)                       \
    table_add(table, (const char *[]){__VA_ARGS__}, \
              sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))

// NULL shows as a dash.
void table_add(Table *table, const char *const *cells, size_t count);

// On a terminal, cells that name a verdict are coloured, unless NO_COLOR is set.
void table_print(const Table *table, FILE *stream);

// Cuts text to a number of characters, and marks the cut.
const char *text_shortened(Arena *arena, const char *text, size_t length);

// A status line on standard error. A terminal has it redrawn in place; a log gets a line at times.
typedef struct {
    double next_time;
    bool live, drawn;
} Progress;

Progress progress_begin(void);
bool progress_is_due(const Progress *progress);
PRINTF_LIKE(2) void progress_show(Progress *progress, const char *format, ...); // if it is due
void progress_clear(Progress *progress); // before any other output
