// What the jobs of a run know between them about findings: the store, and a memory of it by which a
// known finding is recognized without being minimized again. Any thread may call these.
//
// A clue's text is what a failure shows at once: its backend, symptom and message, and whether it
// needs the optimizer. A failure is like a variant if it has that text and the clue's traits.
#pragma once

#include "triage/archive.h"

typedef struct Ledger Ledger;

// Called under the ledger's lock, once a new or regressed finding is safely in the store.
typedef void Announce(void *context, const char *id, State state, const Failure *failure);

// A finding that is fixed is not recognized, so that only a minimized case can bring it back.
Ledger *ledger_create(Store *store, const Archive *archive, Announce *announce, void *context);
void ledger_destroy(Ledger *ledger);

// Of a variant. It lasts as long as the ledger, and these fields never change.
typedef struct {
    Clue clue;
    const char *culprit;
    Symptom symptom;
    bool lone_node;
} Likeness;
typedef LIST(const Likeness *) Likenesses;

// Those with the most traits come first.
Likenesses ledger_likenesses(Ledger *ledger, Arena *arena, const char *text, Names traits);
// Whether any clue has this text, whatever its traits.
bool ledger_knows_text(Ledger *ledger, const char *text);
// Gives how often this run has now met a failure like it.
int64_t ledger_meet(Ledger *ledger, const Likeness *likeness);
void ledger_count_hit(Ledger *ledger, const Likeness *likeness);

// Whether the store has this variant.
bool ledger_holds(Ledger *ledger, Arena *arena, const Failure *failure);
MUST_CHECK bool ledger_record(Ledger *ledger, Arena *arena, const Failure *failure,
                              const char *build, Error *error);
// Learns that a failure with this text and these traits turned out to be this stored variant.
const Likeness *ledger_learn(Ledger *ledger, Arena *arena, const Failure *failure, const char *text,
                             Names traits);
// Writes the clues and the hits that were only counted, and the run's figures.
MUST_CHECK bool ledger_flush(Ledger *ledger, const RunRecord *run, Error *error);

MUST_CHECK bool ledger_change_kept(Ledger *ledger, KeptCases added, KeptCases spent, Error *error);

typedef struct {
    size_t seen, fresh; // findings that this run's own cases met, and the new ones among them
} Tally;
Tally ledger_tally(Ledger *ledger);
// A failure that a run had no time to minimize. The next run takes it up.
typedef struct {
    const char *backend;
    Bytes model; // with its inputs
} Unfinished;
typedef LIST(Unfinished) UnfinishedCases;

// `text` is that of its clue, or NULL if it would fail no run.
void ledger_leave(Ledger *ledger, Unfinished failure, const char *text);
// `novel` is set if one of them is like no finding.
UnfinishedCases ledger_unfinished(Ledger *ledger, bool *novel);

bool ledger_has_seen(Ledger *ledger, const char *id);
// Whether the finding is in the store, and not fixed.
bool ledger_is_open(Ledger *ledger, const char *id);
