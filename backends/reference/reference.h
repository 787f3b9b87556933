// The `reference` backend, which answers with the oracle's nominal values.
#pragma once

#include "backends/engine.h"
#include "oracle/profile.h"

Run reference_run(Arena *arena, const Profile *profile, const Model *model, Feeds feeds);
