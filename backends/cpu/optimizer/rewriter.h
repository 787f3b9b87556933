// A graph while it is optimized. A rule looks at one site, with all that is known of the values
// round it, and may put something else in its place. It matches a pattern from its last node, so
// the order of the nodes stays valid; nodes that it leaves unread are removed.
#pragma once

#include "backends/cpu/job.h"
#include "model/node_attributes.h"

typedef struct Site Site;

typedef struct Fact {
    const char *name;
    Tensor tensor;  // without a type if nothing is known, and with data only if constant
    Site *producer; // NULL for inputs and constants
    size_t readers;
    bool pinned;        // the graph returns it or a subgraph reads it, so its name must stay
    struct Fact *alias; // that has taken its place
} Fact;

typedef LIST(Fact *) Facts; // NULL where omitted

struct Site {
    Node node; // its names are stale; the facts count
    Facts inputs, outputs;
    bool understood; // its kernel accepts the inputs, and the first output's shape is known
    bool removed;
    Site *previous, *next;
};

typedef struct {
    Context *context;
    Arena *arena;
    Site ring; // before the first site and after the last
    Facts facts;
    const char *stem; // of new names
    NameMap notes;    // for a rule to use during one sweep
} Rewriter;

// True if it changed the graph.
typedef bool Rewrite(Rewriter *rewriter, Site *site);

void rewriter_begin(Rewriter *rewriter, Context *context, const Graph *graph);
bool rewriter_sweep(Rewriter *rewriter, Rewrite *rewrite);
void rewriter_finish(Rewriter *rewriter, Graph *graph);

static inline Fact *site_input(const Site *site, size_t index) {
    return index < site->inputs.count ? site->inputs.items[index] : NULL;
}
static inline Fact *site_output(const Site *site) { return site->outputs.items[0]; }
static inline bool site_is(const Site *site, const char *op) {
    return site && site->understood && node_is(&site->node, op);
}

// Whether nothing is known of an input, as after a node whose shape depends on data.
bool site_awaits_shapes(const Site *site);

// Whether no output from the given one on is needed.
bool site_is_unread(const Site *site, size_t from);

// The producer, if it is understood and is of that operator. NULL stands for any operator.
Site *fact_made_by(const Fact *fact, const char *op);
// The same, if the value also has just one reader, so that a fusion makes the producer go.
Site *fact_made_only_for(const Fact *fact, const char *op);

static inline bool fact_is_constant(const Fact *fact) { return fact && fact->tensor.data; }
// A number that is constant and alone in its tensor, else NaN.
double fact_number(const Fact *fact);

// A node at the newest opset.
Node rewriter_node(const char *op);
// The same node in the engine's own domain, where it may take more attributes and inputs.
Node rewriter_fused(Rewriter *rewriter, Node node);
void rewriter_set_int(Rewriter *rewriter, Node *node, const char *name, int64_t value);

#define FACTS(...) \
    ((Facts){(Fact *[]){__VA_ARGS__}, sizeof((Fact *[]){__VA_ARGS__}) / sizeof(Fact *)})

Fact *rewriter_constant(Rewriter *rewriter, const Tensor *tensor);

// Adds a node of one output before the site.
Fact *rewriter_insert(Rewriter *rewriter, Site *site, Node node, Facts inputs);

// Another way to the same first output. The others must be unread.
void rewriter_replace(Rewriter *rewriter, Site *site, Node node, Facts inputs);

// The first output is the same as `source`. False if the site is an Identity that has to stay.
bool rewriter_forward(Rewriter *rewriter, Site *site, Fact *source);
void rewriter_remove(Rewriter *rewriter, Site *site);

// Runs the kernel, and makes the outputs constants. False if it fails.
bool rewriter_fold(Rewriter *rewriter, Site *site);
