// From the rows of a store to its findings, which may have had other ids before.
#pragma once

#include "support/name_map.h"
#include "triage/finding.h"

typedef struct {
    Variant variant;
    const char *home;            // its finding, going by the row alone
    const char *heir, *heir_key; // the row that experiments have made of it, or NULL
    const char *heir_time;
    Finding *finding; // set by findings_from_rows
} VariantRow;
typedef LIST(VariantRow) VariantRows;

// The rows of each id come the smallest first, and an old id follows its smallest.
Findings findings_from_rows(Arena *arena, VariantRows rows);

// `checks` maps ids to their Checks.
void findings_inherit_checks(Arena *arena, Findings findings, const NameMap *checks);
