// The recipe of operators that a domain file defines, which follows the terms under `draw`.
#include "generator/motif_build.h"

static const Term *term_for(Terms terms, const char *name) {
    FOR_EACH (term, terms)
        if (string_equal(term->label, name))
            return term;
    return NULL;
}

// Where nothing is said, operands have the shape of the first, and only floats leave their default.
static void draw_by_data(Step *step) {
    const Schema *schema = step->node.schema;
    Terms terms = step->builder->aim->draws[schema->op_index];
    Scene *scene = scene_create(step->builder);
    for (size_t i = 0; i < LESSER(schema->inputs.count, MAX_OPERANDS); i++) {
        const Parameter *input = &schema->inputs.items[i];
        const Term *term = term_for(terms, input->name);
        const Slot *first = i ? step->operands[0] : NULL;
        if (term)
            scene_draw_operand(scene, step, i, term);
        else
            step_optional(step, i, input->arity == ARITY_OPTIONAL ? 50 : 100,
                          (Need){first ? &first->value->shape : NULL});
        EXPECT(step, step->operands[i] || input->arity == ARITY_OPTIONAL);
        scene_name(scene, input->name, step->operands[i]);
    }
    FOR_EACH (declared, schema->attributes) {
        const Term *term = term_for(terms, declared->attribute.name);
        if (term)
            scene_draw_attribute(scene, step, term);
        else if (declared->attribute.kind == ATTRIBUTE_FLOAT &&
                 (declared->required || choose_percent(step->choices, 60)))
            step_float(step, declared->attribute.name,
                       CHOOSE(step->choices, float, 0.25F, 0.5F, 1, 2, 3.5F));
    }
    step->output_count = (size_t)choose_between(step->choices, (int64_t)step->output_count,
                                                (int64_t)schema->outputs.count);
}

const Recipe RECIPE_BY_DATA = {.draw = draw_by_data};
