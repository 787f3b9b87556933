// Writes all that a bug report needs.
#pragma once

#include "oracle/profile.h"
#include "reports/bug_report.h"

// A case folder with the oracle's nominal outputs, repro.py and report.md.
MUST_CHECK bool export_sighting(Arena *arena, const Sighting *sighting, const Profile *profile,
                                const char *folder, Error *error);
MUST_CHECK bool report_of_sighting(Arena *arena, const Sighting *sighting, const Profile *profile,
                                   BugReport *report, Error *error);
