// What a kernel sees: one node, its inputs, and where its outputs go.
//
// A kernel checks its inputs, asks for its outputs, and fills them. It returns false wherever it
// stops short, and the context's status tells whether that was a failure. The optimizer learns
// shapes by *probing* the same kernels with inputs that lack data: a probe stops at the first
// output, or at the first job_ function that needs data. So until it has an output, a kernel reads
// elements only through those functions.
#pragma once

#include "backends/cpu/numbers.h"
#include "backends/cpu/pool.h"
#include "backends/cpu/threads.h"
#include "backends/cpu/vector/kernels.h"
#include "backends/cpu/walk.h"
#include "backends/engine.h"
#include "model/node_attributes.h"
#include "model/schema.h"
#include "support/checked.h"

// What all the jobs of one request share.
typedef struct {
    const VectorKernels *vector;
    Threads *threads;
    Pool pool;
    Arena *arena;     // lasts as long as the model
    Arena *run_arena; // lasts for one run, and holds sequences
    double work_left;
    Status status;
    Error error;
} Context;

// Holds a value. A copy that is to outlive the original needs cpu_slot_share.
typedef struct {
    Tensor tensor;
    Block *block;           // behind the tensor, unless its data outlasts the run
    const Value *container; // a sequence or an optional, in place of the tensor
} Slot;

typedef struct Job Job;
typedef struct Program Program;
typedef bool Kernel(Job *job);

typedef struct {
    const char *op;
    Kernel *kernel;
    const void *detail; // for a kernel that serves many operators
    bool opaque;        // it handles subgraphs or containers, and is never probed or folded
} CpuOperator;

struct Job {
    Context *context;
    const Node *node;
    const CpuOperator *row;
    Slot **inputs; // NULL where omitted
    Slot *outputs;
    Program **bodies; // for each attribute that is a graph
    bool probing;
    uint32_t constant_inputs; // a bit for each of the first inputs that no run changes
    void *memo;               // what the kernel keeps of those between runs, in the model's arena
    Block *scratch;           // linked through next_free
};

// Of the nodes that the optimizer makes. A model cannot name them.
#define CPU_DOMAIN "harness.cpu"

static inline bool cpu_node_is_own(const Node *node) {
    return node->domain && string_equal(node->domain, CPU_DOMAIN);
}

// Checks the types of the inputs against the schema, then runs the kernel.
MUST_CHECK bool job_run(Job *job);

PRINTF_LIKE(3) void job_stop(Job *job, Status status, const char *format, ...);

#define JOB_FAIL(job, ...) (job_stop(job, STATUS_ERROR, __VA_ARGS__), false)
#define JOB_DECLINE(job, ...) (job_stop(job, STATUS_UNSUPPORTED, __VA_ARGS__), false)
#define REQUIRE(job, condition, ...)           \
    do {                                       \
        if (!(condition))                      \
            return JOB_FAIL(job, __VA_ARGS__); \
    } while (0)

static inline int job_version(const Job *job) { return job->node->schema->version; }
static inline int64_t job_int(const Job *job, const char *name) {
    return node_int(job->node, name);
}
static inline bool job_has(const Job *job, const char *name) {
    return node_attribute(job->node, name) != NULL;
}

// The place of a string attribute among words separated by spaces.
MUST_CHECK bool job_choice(Job *job, const char *name, const char *words, int *choice);

// An attribute that names an element type.
MUST_CHECK bool job_type(Job *job, const char *name, ElementType fallback, ElementType *type);

const Tensor *job_input(const Job *job, size_t index); // NULL if omitted

static inline bool job_is_constant(const Job *job, size_t index) {
    return job->constant_inputs >> index & 1;
}

// The attribute of that name where this version has one, else the input. Empty if omitted.
MUST_CHECK bool job_integers(Job *job, const char *name, size_t index, Integers *integers);

// An input of one element. If it is omitted, the value is left as it is.
MUST_CHECK bool job_real(Job *job, size_t index, double *value);
MUST_CHECK bool job_integer(Job *job, size_t index, int64_t *value);

// Axes may count from the end. `axes` has room for MAX_RANK, and none may come twice.
MUST_CHECK bool job_axis(Job *job, int64_t given, int rank, int *axis);
MUST_CHECK bool job_axes(Job *job, Integers given, int rank, int *axes);
MUST_CHECK bool job_shape(Job *job, Integers dims, Shape *shape);
MUST_CHECK bool job_append_axis(Job *job, Shape *shape, int64_t extent);

// Not zeroed. An output that the node does not list is scratch.
MUST_CHECK Tensor *job_output(Job *job, size_t index, ElementType type, const Shape *shape);

// The only output. NULL also if it is empty, since the other extents may then be vast.
MUST_CHECK Tensor *job_result(Job *job, ElementType type, const Shape *shape);

// Gives the elements of an input, uncopied, as the first output.
MUST_CHECK bool job_view(Job *job, size_t input, const Shape *shape);

// Zeroed memory that lasts until the kernel returns.
MUST_CHECK void *job_scratch(Job *job, size_t count, size_t size);
MUST_CHECK Tensor *job_temporary(Job *job, ElementType type, const Shape *shape);

// The same, not zeroed.
MUST_CHECK void *job_buffer(Job *job, size_t count, size_t size);
MUST_CHECK Tensor *job_unfilled(Job *job, ElementType type, const Shape *shape);

// `y` if it is NULL or has the type, else a temporary of its shape, which cpu_deliver converts into
// it. That is always true.
MUST_CHECK Tensor *job_workspace(Job *job, Tensor *y, ElementType type);
bool cpu_deliver(const Tensor *workspace, Tensor *y);

// The tensor itself if it is NULL or has the type, else a temporary.
MUST_CHECK const Tensor *job_converted(Job *job, const Tensor *tensor, ElementType type);

// To be called before a loop that is longer than the inputs and outputs.
MUST_CHECK bool job_spend(Job *job, double steps);

// For a kernel whose scratch or output is beyond the budget.
void job_out_of_memory(Job *job);

static inline Slot cpu_slot_share(const Slot *slot) {
    if (slot->block)
        slot->block->references++;
    return *slot;
}

static inline Slot cpu_slot_of(const Value *value) {
    return value->kind == VALUE_TENSOR ? (Slot){*value->tensor} : (Slot){.container = value};
}

// A value that lasts for the run, whatever becomes of the slot.
MUST_CHECK bool job_keep(Job *job, const Slot *slot, Value *value);
