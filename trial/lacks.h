// Tells the errors that only mean a missing feature from the rest. One does if the backend's
// knowledge says so, or if the backend has the same words for a single node that has nothing but
// that feature: an operator that does not exist, or an Identity of that type or opset.
#pragma once

#include "backends/backend.h"
#include "backends/knowledge.h"

typedef struct Lacks Lacks;

// The backend and the knowledge are borrowed. Unless it `probes`, only the knowledge counts.
Lacks *lacks_create(Backend *backend, const Knowledge *knowledge, bool probes);
void lacks_destroy(Lacks *lacks);

// Makes such errors in the reply `unsupported`, and takes the wrappers off each message.
void lacks_explain(Lacks *lacks, Arena *arena, const Request *request, Reply *reply);

// Whether it has declined a model that it had loaded, as an interpreter does.
bool lacks_show_late(const Lacks *lacks);
