// What a library can do, as small models show it.
#pragma once

#include "backends/onnxruntime/runtime.h"

// A provider loads some of what it needs only when a node asks for it. Without this, a broken
// install would look like a bug in every such case.
MUST_CHECK bool probe_provider(Runtime *runtime, Error *error);

// Loading a model also makes the library log its passes.
bool probe_opset(Runtime *runtime, int opset);
// Releases differ in how they number the newest types, even between one call and another.
void probe_type_numbers(Runtime *runtime);
bool probe_saturation(Runtime *runtime);
