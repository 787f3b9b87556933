// libFuzzer as the source of choices. It runs in a process of its own, harness-libfuzzer, which
// hands over each input and is told what that reached. So a crash still ends only a worker.
#pragma once

#include "generator/generator.h"
#include "trial/trial.h"

typedef struct Mutator Mutator;

// Its corpus is kept in a folder beside the store.
MUST_CHECK bool mutator_start(Arena *arena, const char *store, uint64_t seed, uint64_t shard,
                              Mutator **mutator, Error *error);
void mutator_stop(Mutator *mutator);

// Each call is followed by one report.
MUST_CHECK bool mutator_next(Mutator *mutator, Arena *arena, Choices *choices, Error *error);
MUST_CHECK bool mutator_report(Mutator *mutator, const Generated *generated, Outcomes outcomes,
                               Error *error);
// Writes crash-ID. It holds the case, not the bytes, which another release would read otherwise.
MUST_CHECK bool mutator_keep_crash(Mutator *mutator, Arena *arena, const char *id,
                                   const Case *test_case, Error *error);
