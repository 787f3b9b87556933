// The state of a store, for a CI job.
#pragma once

#include "triage/archive.h"

// What the last night changed.
const char *summary_markdown(Arena *arena, const Archive *archive);
// A test for each finding: it fails while new or regressed, passes once fixed, and else is skipped.
const char *summary_junit(Arena *arena, const Archive *archive);
