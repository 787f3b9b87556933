// The dashboard: a static site that works from a folder, with no server and no network.
//
// The pages in reports/site/ draw everything from data.js, which holds a row for each finding, and
// from details/N.js, each of which holds the cases of some findings and is loaded when needed.
#pragma once

#include "reports/bug_report.h"
#include "triage/archive.h"

// Completes a finding's report. False if its case cannot be read.
typedef bool Reporter(void *context, Arena *arena, const Finding *finding, BugReport *report);

// The archive was read with its cases.
MUST_CHECK bool dashboard_write(Arena *arena, const Archive *archive, Reporter *reporter,
                                void *context, const char *folder, Error *error);
