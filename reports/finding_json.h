// A finding as `harness findings --json` and the dashboard give it.
#pragma once

#include "support/json.h"
#include "triage/archive.h"

json_t *finding_json(const Finding *finding);
