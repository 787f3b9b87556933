// A subcommand: its flags, its help, and the arguments that it was given.
#pragma once

#include "support/json.h"
#include "trial/target.h"

#include <stdio.h>

typedef enum { EXIT_CLEAN = 0, EXIT_FOUND = 1, EXIT_TROUBLE = 2 } ExitStatus;

typedef struct {
    const char *name;
    const char *value; // its name in the help, or NULL for a switch
    const char *help;
    char letter;
} Flag;

typedef struct Command Command;

typedef struct {
    Arena *arena;
    const Command *command;
    Names operands;
    LIST(Property) flags;
    FILE *text;     // for people: standard output, or standard error under --json
    json_t *answer; // printed at the end under --json
    Error error;    // printed if the command returns EXIT_TROUBLE
} Invocation;

struct Command {
    const char *name;
    const char *operands; // as in the help: "CASE", or "ort VERSION"
    const char *summary, *details, *example;
    const Flag *flags; // ends with an empty one
    ExitStatus (*run)(Invocation *invocation);
};

#define BACKEND_FLAGS                                                                       \
    {"backend", "SPEC",                                                                     \
     "a backend, with options after a colon, as ort:version=1.25.1; may be repeated", 'b'}, \
        {"profile", "NAME", "accuracy profile: default, strict, wgsl, or a YAML file"},     \
        {"timeout", "TIME", "how long a backend may take over one model"}, {                \
        "memory", "SIZE", "how much memory a backend may hold, such as 2G"                  \
    }

#define FAIL_ON_FLAG \
    { "fail-on", "VERDICT", "also fail on portability, or on that and inconclusive (default: bug)" }
#define BASELINE_FLAG \
    { "baseline", "SPEC", "list, and fail on, only what this backend gets right" }
#define STORE_FLAG \
    { "store", "FILE", "the database of findings (default: harness.db)" }

// In the order of the help. It ends with NULL.
extern const Command *const COMMANDS[];

typedef LIST(const Flag *) Flags;
// Its own, and those that every command has.
Flags command_flags(Arena *arena, const Command *command);

MUST_CHECK bool invocation_parse(Invocation *invocation, Names words);
void command_print_help(const Command *command);

// The last value of a flag, "" for a switch, or NULL if it was not given.
const char *flag_value(const Invocation *invocation, const char *name);
Names flag_values(const Invocation *invocation, const char *name);

// Each of these leaves its result as it is if the flag was not given.
MUST_CHECK bool flag_count(Invocation *invocation, const char *name, uint64_t least, uint64_t most,
                           uint64_t *count);
MUST_CHECK bool flag_duration(Invocation *invocation, const char *name, double *seconds);
MUST_CHECK bool flag_tolerance(Invocation *invocation, Allowance *tolerance); // --rtol and --atol
MUST_CHECK bool flag_targets(Invocation *invocation, TargetChoice *choice);

MUST_CHECK bool flag_required(Invocation *invocation, const char *name, const char **value);

// A command that a signal stopped before it found anything has not shown that all is well.
ExitStatus status_so_far(Invocation *invocation, bool found, bool stopped);

void answer_set(Invocation *invocation, const char *key, json_t *value);

// For commands that take one model at a time, which may be a large one.
extern const TargetChoice SINGLE_CASE_DEFAULTS;
