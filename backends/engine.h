// What the harness asks of a runtime, and what the runtime answers. An Engine is the code that
// serves these requests inside a worker process.
#pragma once

#include "model/case.h"
#include "model/narrowing.h"

typedef enum { LEVEL_NONE, LEVEL_BASIC, LEVEL_EXTENDED, LEVEL_ALL, LEVEL_COUNT } Level;

typedef struct {
    const char *name;
    Names rules;       // the parts of it that can be switched off alone
    const char *trade; // what accuracy it gives up on purpose, or NULL
    const char *code;  // another pass whose code it runs, or NULL
} Pass;

typedef struct {
    const char *name, *version;
    int newest_opset;
    TypeSet types;
    Names operators;     // none listed means all
    LIST(Pass) passes;   // in the order in which they run
    bool one_level;      // it has no way to run unoptimized
    bool rewrites;       // it answers with a model instead of results, and the oracle runs that
    TypeSet narrowed;    // types that it computes in 32 bits, by design
    bool reads_files;    // it takes a model whose weights are external data
    bool saturates;      // on this processor, its uint8 by int8 products are added in 16-bit pairs
    Names domains;       // the others whose operators it has
    Names variations;    // each is options, with commas between, that must not change a result
    uint64_t blocks;     // of its code that are watched; see blocks.h
    bool cannot_fork;    // not sent: its state would not survive in a child process
    bool takes_maps;     // as inputs
    Narrowing narrowing; // of a tool that rewrites models
    bool compiles; // a kernel on its first use, so that a few answers are far slower than most
    const char *profile; // the accuracy profile that takes the place of the default, or NULL
} Capabilities;

typedef struct {
    Bytes model;
    Level level;
    Names disabled; // passes and rules
    bool wants_fired, wants_optimized;
    LIST(Feeds) runs;
    bool wants_edges;
    bool timed;         // run as in production, without the aids to finding bugs
    const char *folder; // where the model's external data lies, or NULL
    Names options;      // KEY=VALUE, from the variations
    bool wants_blocks;
    bool lenient;        // not sent: see Setting
    double work_seconds; // not sent: how much longer than usual its answer may take in haste
    bool hasty;          // not sent: the harness waits only while an answer is still likely
} Request;

// The first three are a worker's to give.
typedef enum { STATUS_OK, STATUS_UNSUPPORTED, STATUS_ERROR, STATUS_CRASH, STATUS_HANG } Status;

typedef struct {
    Status status;
    const char *message;
    Values outputs;
    // Not sent. Of a rewritten model: the oracle cannot run it; a declaration that the run belies.
    bool unjudged;
    const char *flaw;
    Values calibration; // not sent: the original's outputs on the runtime that calibrated the tool
} Run;

// The operator of each node, from a runtime that shares them out between a device and the CPU.
typedef struct {
    Names on_device, on_cpu;
} Placement;

// In the version of a backend that stands in for a GPU.
#define SOFTWARE_DRIVER "a software driver"

typedef struct {
    Status status; // of loading the model; if it is STATUS_OK, each run has a status of its own
    const char *message;
    bool lacks_kernel; // it is unsupported for an operator's version and types alone
    bool bloated;      // not sent: it was stopped for going over its memory cap
    const char *log;   // after a crash: the last that the worker printed
    LIST(Run) runs;
    Names fired;            // the passes that changed the graph
    Bytes optimized;        // the model after them
    double runtime_seconds; // CPU time inside the runtime
    double wall_seconds;    // inside the runtime
    double worker_seconds;  // all of the worker's CPU time since its last reply
    Bytes edges; // a uint32 for each edge of instrumented code that ran: its index << 8 | its count
    Bytes blocks;        // a uint32 for each watched block that ran for the first time
    const char *failure; // why the worker itself cannot go on, which is no verdict on the runtime
    Messages earlier;    // not sent: after a crash, the last requests that the process had served
    Placement placement;
    bool spent; // the process is beyond use, so the next request needs a fresh one
} Reply;

// A kernel that reads memory it never wrote then gives the same wrong answer each time.
void poison_fresh_memory(const Request *request);
// Until the next such call. Large copies that no kernel sees would only be slowed.
void poison_pause(void);

typedef LIST(Property) Options;

const char *options_find(Options options, const char *key);
Property option_from_text(Arena *arena, const char *text); // KEY=VALUE

typedef struct {
    const char *name;
    const char *option_keys; // separated by spaces
    // The state, and the arena, last as long as the worker.
    bool (*open)(Arena *arena, Options options, void **state, Capabilities *capabilities,
                 Error *error);
    void (*serve)(void *state, Arena *arena, const Request *request, Reply *reply);
} Engine;
