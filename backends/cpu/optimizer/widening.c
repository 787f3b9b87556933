// Computes float16 nodes in float32, which has the vector kernels and the fusions. A result is
// rounded only for a reader that stays narrow.
#include "backends/cpu/operators/math/elementwise.h"
#include "backends/cpu/optimizer/rules.h"

static Node cast_node(Rewriter *rewriter, ElementType type) {
    Node node = rewriter_node("Cast");
    rewriter_set_int(rewriter, &node, "to", type);
    return node;
}

// The notes hold the wide form of each value that has one.
static Fact *widened(Rewriter *rewriter, Site *reader, Fact *narrow) {
    Fact *wide = name_map_get(&rewriter->notes, narrow->name);
    if (wide)
        return wide;
    wide = rewriter_insert(rewriter, reader, cast_node(rewriter, TYPE_FLOAT32), FACTS(narrow));
    if (fact_is_constant(narrow))
        rewriter_fold(rewriter, wide->producer);
    name_map_set(&rewriter->notes, narrow->name, wide);
    return wide;
}

static bool gains_by_widening(const Rewriter *rewriter, const Site *site) {
    static const char *const ARITHMETIC[] = {"MatMul",  "Gemm", "Conv",       "LayerNormalization",
                                             "Softmax", "Pow",  "ReduceMean", "Gelu",
                                             NULL};
    static const char *const MOVERS[] = {"Reshape", "Transpose", "Squeeze", "Unsqueeze", NULL};
    if (node_is_one_of(&site->node, MOVERS))
        return name_map_get(&rewriter->notes, site_input(site, 0)->name);
    return node_is_one_of(&site->node, ARITHMETIC) || cpu_vector_op_of(&site->node) != VECTOR_NONE;
}

bool cpu_widen_halves(Rewriter *rewriter, Site *site) {
    if (!site->understood || site->outputs.count != 1 ||
        site_output(site)->tensor.type != TYPE_FLOAT16 || !gains_by_widening(rewriter, site))
        return false;
    Facts inputs = site->inputs;
    LIST_DETACH(rewriter->arena, inputs);
    FOR_EACH (input, inputs)
        if (*input && (*input)->tensor.type == TYPE_FLOAT16)
            *input = widened(rewriter, site, *input);
    Fact *wide = rewriter_insert(rewriter, site, site->node, inputs);
    name_map_set(&rewriter->notes, site_output(site)->name, wide);
    rewriter_replace(rewriter, site, cast_node(rewriter, TYPE_FLOAT16), FACTS(wide));
    return true;
}
