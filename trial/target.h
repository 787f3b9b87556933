// A backend under test: its worker, the levels to test it at, and the profile to judge it by.
#pragma once

#include "backends/backend.h"
#include "oracle/profile.h"
#include "trial/lacks.h"

typedef struct Target {
    Spec spec;
    Backend *backend;
    const Capabilities *capabilities; // what it says of itself, as its knowledge amends that
    Knowledge knowledge;
    Lacks *lacks; // NULL if the backend tells its limits from its errors itself
    const Profile *profile;
    Level levels[2]; // lowest first
    size_t level_count;
    const struct Target *baseline; // or NULL; targets that are opened together share it
} Target;

typedef LIST(Target) Targets;

typedef struct {
    Names specs;         // none means the built-in engines, and onnxruntime if one is found
    const char *profile; // for backends that name none
    Limits limits;
    const char *baseline; // a spec, or NULL
} TargetChoice;

MUST_CHECK bool targets_open(Arena *arena, const TargetChoice *choice, Targets *targets,
                             Error *error);
void targets_close(Targets *targets);

// Whether any target of this process has stood in for a GPU with a software driver.
bool targets_used_software(void);

// A request for the model, unoptimized and with no runs yet.
Request target_request(const Target *target, Arena *arena, const Model *model);

// As backend_run. The results of a tool that rewrites models are those of the model that it wrote.
MUST_CHECK bool target_run(const Target *target, Arena *arena, const Request *request, Reply *reply,
                           Error *error);

// "ort 1.25.1"
const char *target_label(Arena *arena, const Target *target);
// The label, and the library's path if that is all that tells it from a release.
const char *target_build(Arena *arena, const Target *target);
const char *targets_builds(Arena *arena, Targets targets);
