// All that a store holds, read into memory.
//
// Nothing that was stored under an id is ever moved. A finding inherits the hits, checks and marks
// of every id that its variants have had, so stores still merge in any order.
#pragma once

#include "triage/finding.h"

typedef struct {
    RunRecords runs; // by their start
    size_t nights;
    Findings findings;     // the most urgent first
    Findings corpus_cases; // only their ids, checks and standings
    Clues clues;
} Archive;

typedef enum { WITHOUT_CASES, WITH_CASES } ArchiveDepth;
MUST_CHECK bool archive_read(Store *store, Arena *arena, ArchiveDepth depth, Archive *archive,
                             Error *error);
MUST_CHECK bool archive_load(const char *path, Arena *arena, ArchiveDepth depth, Archive *archive,
                             Error *error);
