// A whole case: its mix of motifs and random nodes.
#include "generator/generator.h"

#include "generator/assembly.h"
#include "generator/case_features.h"
#include "generator/motif_build.h"

enum { TRIES_PER_NODE = 12, FRESH_STARTS = 20, RECENT_PERCENT = 55 };

static void add_reader(Builder *builder, const void *slot) {
    builder_draw(builder, CHOOSE(builder->choices, const char *, "Neg", "Abs", "Flatten"),
                 (Slot *)slot);
}

static void add_motif(Builder *builder, const void *unused) {
    const Aim *aim = builder->aim;
    size_t index = choose_weighted(builder->choices, aim->motif_weights, aim->motifs.count);
    if (index == aim->motifs.count)
        builder_give_up(builder);
    // A long motif would never fit a case of the usual size, so it may be the whole of one.
    bool may_overrun = aim->motifs_first || (!builder->operator_count && aim->nodes >= USUAL_NODES);
    const Motif *motif = &aim->motifs.items[index];
    if (motif->whole || motif->newest_opset)
        suit_to_motif(builder, motif);
    const Slot *result = motif_build(builder, motif);
    if (!may_overrun && builder->operator_count > aim->nodes + aim->nodes / 2)
        builder_give_up(builder);
    LIST_PUSH(builder->arena, builder->motifs, index);
    // Some fusions leave an output of the graph alone, and a long motif is mostly the end of its
    // case.
    if (result && builder->operator_count >= aim->nodes && choose_percent(builder->choices, 50))
        builder_attempt(builder, add_reader, result);
}

static void add_recent(Builder *builder, const void *unused) {
    Motifs older = builder->aim->recent[0], newer = builder->aim->recent[1];
    size_t index = choose_below(builder->choices, older.count + newer.count);
    motif_build(builder,
                index < older.count ? &older.items[index] : &newer.items[index - older.count]);
}

// Products and convolutions have the most paths, and the others share theirs.
static void add_large_node(Builder *builder, const void *unused) {
    Choices *choices = builder->choices;
    builder->owes_large = true;
    if (choose_percent(choices, 40))
        builder_draw(builder,
                     CHOOSE(choices, const char *, "MatMul", "MatMul", "Gemm", "Conv", "Conv"),
                     NULL);
    else if (!builder_walk(builder))
        builder_give_up(builder);
    if (builder->owes_large)
        builder_give_up(builder);
}

// A few nodes follow the one that has the large extent.
static void add_large_nodes(Builder *builder) {
    for (int tries = 0; !builder->operator_count && tries < TRIES_PER_NODE; tries++)
        builder_attempt(builder, add_large_node, NULL);
    builder->owes_large = false;
    size_t most = builder->features.large == VAST_ELEMENTS ? 1 : 3,
           wanted = 1 + choose_below(builder->choices, LESSER(most, builder->aim->nodes));
    for (int tries = 0; builder->operator_count && builder->operator_count < wanted && tries < 4;
         tries++)
        builder_walk(builder);
}

static void add_nodes(Builder *builder) {
    size_t wanted = builder->aim->nodes;
    if (wanted == USUAL_NODES && choose_percent(builder->choices, 3))
        wanted *= 3;
    if (builder->aim->recent[1].count && choose_percent(builder->choices, RECENT_PERCENT))
        builder_attempt(builder, add_recent, NULL);
    for (size_t tries = 0; builder->operator_count < wanted && tries < TRIES_PER_NODE * wanted;
         tries++) {
        if (choose_percent(builder->choices, builder->features.motif_percent))
            builder_attempt(builder, add_motif, NULL);
        else
            builder_walk(builder);
    }
}

bool generate(Arena *arena, const Aim *aim, Choices *choices, Generated *generated) {
    Aim unsteered = *aim;
    unsteered.avoids = NULL;
    for (int start = 0; start < FRESH_STARTS; start++) {
        // All that a narrow aim allows may be known to fail.
        aim = start < FRESH_STARTS / 2 ? aim : &unsteered;
        Builder builder = {arena, choices, aim, choose_opset(choices, aim)};
        builder.features = choose_features(choices, aim);
        builder.evaluation = evaluation_create(arena, aim->profile, NULL);
        builder.evaluation->opset = builder.opset;
        choose_operators(&builder);
        if (builder.features.large)
            add_large_nodes(&builder);
        else
            add_nodes(&builder);
        if (builder.operator_count) {
            assemble(&builder, generated);
            return true;
        }
    }
    return false;
}

bool generator_has_operator(const char *op) {
    const Schema *schema = schema_find(op, NEWEST_OPSET);
    return schema && recipe_for(schema);
}
