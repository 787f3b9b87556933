// The execution provider that `ep` names: how it is loaded, added to a session, and told apart from
// the CPU provider, which takes the nodes that it lacks.
#pragma once

#include "backends/onnxruntime/runtime.h"

// Reads the options, finds the library, and loads what that needs.
MUST_CHECK bool provider_choose(Runtime *runtime, Options options, const char **library,
                                Error *error);
// Once the library is loaded, and its knowledge has been read.
MUST_CHECK bool provider_register(Runtime *runtime, Capabilities *capabilities, Error *error);

MUST_CHECK bool provider_append(Runtime *runtime, bool may_fall_back, OrtSessionOptions *options);

// Says which provider got each node. Releases before 1.24 do not tell.
MUST_CHECK bool provider_placement(Runtime *runtime, const OrtSession *session, Placement *placed);
