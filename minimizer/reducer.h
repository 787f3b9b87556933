// What the passes share: the best case so far, and the one way to replace it.
#pragma once

#include "minimizer/draft.h"
#include "minimizer/minimizer.h"

typedef struct {
    const Problem *problem;
    Arena *arena; // what a pass has read from it stays valid until the pass ends
    Case best;
    const Evaluation *evaluation; // of the best case
    NameMap observed, tried;
    ArenaMark draft_mark;
    size_t tries, successes;
    bool stopped, failed;
    bool keeps_ordinary; // a candidate may have no oddity that the best case lacks
    Error *error;
} Reducer;

// A copy of the best case to change. It must be handed to reducer_try before the next is asked for.
Draft reducer_draft(Reducer *reducer);

// Tidies the draft, and makes it the best case if it is new and valid and still fails. If not,
// everything that was allocated since reducer_draft is freed.
bool reducer_try(Reducer *reducer, Draft *draft);

// What a name holds in the best case. False if that is not known.
bool reducer_value(const Reducer *reducer, const char *name, Value *value);
const Shape *reducer_shape(const Reducer *reducer, const char *name);

// A copy of the part [start, start + length) of an axis.
const Tensor *tensor_cropped(Arena *arena, const Tensor *tensor, int axis, int64_t start,
                             int64_t length);

// The passes, from coarse to fine.
void plain_forms(Reducer *reducer);
void plain_session(Reducer *reducer);
void drop_outputs(Reducer *reducer);
void cut_nodes(Reducer *reducer);
void bypass_nodes(Reducer *reducer);
void inline_subgraphs(Reducer *reducer);
void narrow_interfaces(Reducer *reducer);
void drop_operands(Reducer *reducer);
void plain_operators(Reducer *reducer);
void plain_ending(Reducer *reducer);
void drop_oddities(Reducer *reducer);
void shrink_sequences(Reducer *reducer);
void shrink_packed(Reducer *reducer);
void shrink_packed_inputs(Reducer *reducer);
void shrink_tables(Reducer *reducer);
void shrink_dims(Reducer *reducer);
void shrink_tied_extents(Reducer *reducer);
void lower_ranks(Reducer *reducer);
void count_axes_forward(Reducer *reducer);
void default_attributes(Reducer *reducer);
void plain_types(Reducer *reducer);
void round_values(Reducer *reducer);
void undo_shortcuts(Reducer *reducer);
void short_names(Reducer *reducer);
