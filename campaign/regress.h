// Replays what is already known against today's backends.
#pragma once

#include "triage/archive.h"
#include "trial/target.h"

typedef enum { REGRESS_NOTHING, REGRESS_FINDINGS, REGRESS_ALL } RegressScope;

// Whether any variant still shows on the target. `other` is the second backend of a finding in
// which two differ. `applies` is false if the target cannot tell, as when it lacks the opset.
MUST_CHECK bool finding_check(const Finding *finding, const Target *target, const Target *other,
                              bool *applies, CheckResult *result, Error *error);

// Checks the store's findings and, for REGRESS_ALL, the shipped corpus, and writes the results to
// the run that the store has begun.
MUST_CHECK bool regress(Store *store, Targets targets, RegressScope scope, size_t *checked,
                        Error *error);
