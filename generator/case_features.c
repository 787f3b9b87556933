#include "generator/case_features.h"

#include <string.h>

enum { EVERY_TYPE_PERCENT = 15 };

Features choose_features(Choices *choices, const Aim *aim) {
    Features features = {0};
    features.daring.specials = choose_percent(choices, 12);
    features.daring.extremes = choose_percent(choices, 15);
    features.empties = choose_percent(choices, 10);
    features.wide_dims = choose_percent(choices, 12);
    features.symbolic_dims = choose_percent(choices, 25);
    features.spelled_defaults = choose_percent(choices, 25);
    features.steering_inputs = choose_percent(choices, 12);
    features.open = choose_percent(choices, aim->open_percent);
    features.blurry = choose_percent(choices, 3);
    static const uint32_t MAIN_TYPES[TYPE_COUNT] = {[TYPE_FLOAT32] = 66,
                                                    [TYPE_FLOAT16] = 11,
                                                    [TYPE_FLOAT64] = 10,
                                                    [TYPE_BFLOAT16] = 2,
                                                    [TYPE_UNDEFINED] = 11};
    features.float_type = (ElementType)choose_weighted(choices, MAIN_TYPES, TYPE_COUNT);
    features.integer_type =
        CHOOSE(choices, ElementType, TYPE_INT64, TYPE_INT64, TYPE_INT64, TYPE_INT32, TYPE_INT32,
               TYPE_INT32, TYPE_INT8, TYPE_INT8, TYPE_UINT8, TYPE_UINT8, TYPE_INT16, TYPE_UINT16,
               TYPE_UINT32, TYPE_UINT64);
    // Integers go wrong at their limits far more than floats do.
    features.daring.extremes |= !features.float_type && choose_percent(choices, 50);
    features.rank = CHOOSE(choices, int, 1, 2, 2, 3, 3, 4, 4, 4);
    features.constant_percent = CHOOSE(choices, int, 20, 60, 60, 90);
    features.motif_percent = aim->motifs_first ? 90 : CHOOSE(choices, int, 0, 15, 40, 80);
    features.constant_form =
        CHOOSE(choices, Form, FORM_INITIALIZER, FORM_INITIALIZER, FORM_CONSTANT_NODE);
    // A runtime has a kernel for each type, and most models use two or three.
    if (!aim->motifs_first && choose_percent(choices, EVERY_TYPE_PERCENT)) {
        features.float_type = features.integer_type = TYPE_UNDEFINED;
        features.motif_percent = 0;
    }
    // About one large case in six is vast.
    if (!aim->motifs_first && choose_percent(choices, aim->large_percent)) {
        features.large = choose_percent(choices, 17) ? VAST_ELEMENTS : LONG_ELEMENTS;
        features.daring.exact = true;
        features.empties = features.wide_dims = false;
    }
    return features;
}

static bool has_other_domains(const Aim *aim) {
    for (size_t i = 0; i < schema_count; i++)
        if (SCHEMAS[i].owner && !SCHEMAS[i].deprecated && aim->weights[SCHEMAS[i].op_index])
            return true;
    return false;
}

// One that has some operator of the aim, since ai.onnx.ml both adds and deprecates them.
static int choose_other_opset(Choices *choices, const Aim *aim) {
    const int opsets[] = {1, 2, 3, 4, NEWEST_OPSET};
    size_t drawn = choose_below(choices, COUNT_OF(opsets));
    for (size_t turn = 0; turn < COUNT_OF(opsets); turn++) {
        int opset = opsets[(drawn + turn) % COUNT_OF(opsets)];
        for (const Schema *schema = SCHEMAS; schema < SCHEMAS + schema_count; schema++)
            if (schema->domain && aim->weights[schema->op_index] && !schema->deprecated &&
                schema == schema_find(schema->op, opset))
                return opset;
    }
    return opsets[drawn];
}

void choose_operators(Builder *builder) {
    memset(builder->weights, 0, sizeof builder->weights);
    int kept_percent = CHOOSE(builder->choices, int, 8, 30, 100);
    Choices bulk = choices_branch(builder->choices);
    if (has_other_domains(builder->aim))
        builder->other_opset = choose_other_opset(builder->choices, builder->aim);
    for (size_t i = 0; i < schema_count; i++) {
        const Schema *schema = &SCHEMAS[i];
        int opset = schema->domain ? builder->other_opset : builder->opset;
        bool superseded = i + 1 < schema_count && schema[1].op_index == schema->op_index &&
                          schema[1].version <= opset;
        const Recipe *recipe =
            schema->version > opset || superseded || schema->deprecated ? NULL : recipe_for(schema);
        if (!recipe || (schema->owner && !builder->other_opset))
            continue;
        uint32_t weight = builder->aim->weights[schema->op_index] *
                          (uint32_t)(recipe->percent ? recipe->percent : 100);
        // The others keep a trace of weight, for an aim that leaves few operators.
        builder->weights[schema->op_index] =
            choose_percent(&bulk, kept_percent) ? weight : (weight + 999) / 1000;
    }
}

// The first opset that has any of the aim's operators.
static int first_useful_opset(const Aim *aim) {
    int first = aim->newest_opset;
    for (size_t i = 0; i < schema_count && first > aim->oldest_opset; i++)
        if (aim->weights[SCHEMAS[i].op_index] && !SCHEMAS[i].deprecated)
            first = LESSER(first, SCHEMAS[i].domain ? 0 : SCHEMAS[i].version);
    return first;
}

int choose_opset(Choices *choices, const Aim *aim) {
    // Most models in use, and most rewrites, are at the later opsets.
    int oldest = choose_percent(choices, 65)
                     ? GREATER(aim->oldest_opset, LESSER(aim->newest_opset, 17))
                     : aim->oldest_opset;
    return (int)choose_between(choices, GREATER(oldest, first_useful_opset(aim)),
                               aim->newest_opset);
}

void suit_to_motif(Builder *builder, const Motif *motif) {
    int oldest = GREATER(motif->oldest_opset, builder->aim->oldest_opset),
        newest = motif->newest_opset ? LESSER(motif->newest_opset, builder->aim->newest_opset)
                                     : builder->aim->newest_opset;
    bool fits = builder->opset >= oldest && builder->opset <= newest;
    if (oldest > newest || (builder->slots.count && (!fits || motif->whole)))
        builder_give_up(builder);
    if (!fits) {
        builder->opset = (int)choose_between(builder->choices, oldest, newest);
        builder->evaluation->opset = builder->opset;
        choose_operators(builder);
    }
    if (!motif->whole)
        return;
    Features *features = &builder->features;
    features->exported = features->symbolic_dims = choose_percent(builder->choices, 80);
    features->blurry = true;
    features->daring = (Daring){0};
    features->empties = features->wide_dims = features->steering_inputs = false;
}
