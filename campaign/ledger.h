// What the jobs of a run know between them about findings: the store, and a memory of it by which a
// known finding is recognized without being minimized again. Any thread may call these.
//
// A clue is what is cheap to learn of a failure: its backend, symptom, title and culprit, or for a
// kernel its first wrong node. A failure is taken for a known variant if it has the same clue and
// holds that variant's operators.
#pragma once

#include "triage/store.h"

typedef struct Ledger Ledger;

// Called under the ledger's lock, once a new finding is safely in the store.
typedef void Announce(void *context, const char *id, const Sighting *sighting);

MUST_CHECK bool ledger_create(Store *store, Announce *announce, void *context, Ledger **ledger,
                              Error *error);
void ledger_destroy(Ledger *ledger);

typedef struct {
    Names ops;         // the telling operators of the variant that it resembles
    int64_t clue_hits; // of this run, for that variant
} Resemblance;

// If `count`, a resemblance counts as a hit.
bool ledger_resembles(Ledger *ledger, const char *clue, Names ops, bool count,
                      Resemblance *resemblance);

// Whether the store has this variant. If it has, this is counted as a hit.
bool ledger_holds(Ledger *ledger, Arena *arena, const Sighting *sighting);
MUST_CHECK bool ledger_record(Ledger *ledger, Arena *arena, const Sighting *sighting, Error *error);

// Writes the hits that were only counted.
MUST_CHECK bool ledger_flush(Ledger *ledger, Error *error);

typedef struct {
    size_t seen, fresh, fresh_failures; // findings in this run; the new ones; those that fail it
} Tally;

Tally ledger_tally(Ledger *ledger);
bool ledger_has_seen(Ledger *ledger, const char *id);
