#include "backends/cpu/optimizer/optimizer.h"

#include "backends/cpu/optimizer/rules.h"

static const struct {
    const char *name;
    Level level;
    Rewrite *rewrite;
} SCHEDULE[] = {
    {"dead-nodes", LEVEL_BASIC, cpu_drop_dead_node},
    // Quantized weights stay so until the integer kernels have had their chance.
    {"constant-folding", LEVEL_BASIC, cpu_fold_all_but_dequantization},
    {"cast-chains", LEVEL_BASIC, cpu_shorten_casts},
    {"no-ops", LEVEL_BASIC, cpu_drop_no_op},
    {"common-nodes", LEVEL_BASIC, cpu_share_common_node},
    {"qdq-kernels", LEVEL_EXTENDED, cpu_use_integer_kernel},
    {"quantized-layout", LEVEL_BASIC, cpu_quantize_layout},
    {"constant-folding", LEVEL_BASIC, cpu_fold_constants},
    {"wide-halves", LEVEL_EXTENDED, cpu_widen_halves},
    {"conv-batch-norm", LEVEL_EXTENDED, cpu_fold_batch_normalization},
    {"layer-norm", LEVEL_EXTENDED, cpu_fuse_layer_normalization},
    {"gelu", LEVEL_EXTENDED, cpu_fuse_gelu},
    {"attention", LEVEL_ALL, cpu_fuse_attention},
    {"channels-last", LEVEL_ALL, cpu_put_channels_last},
    {"transposes", LEVEL_EXTENDED, cpu_push_transposes},
    {"epilogues", LEVEL_ALL, cpu_fuse_epilogue},
    {"elementwise-chains", LEVEL_ALL, cpu_fuse_chain},
};

Names cpu_pass_names(Arena *arena) {
    Names names = {0};
    for (size_t i = 0; i < COUNT_OF(SCHEDULE); i++)
        names_add_once(arena, &names, SCHEDULE[i].name);
    return names;
}

void cpu_optimize(Context *context, Graph *graph, const Request *request, Names *fired) {
    Rewriter rewriter;
    rewriter_begin(&rewriter, context, graph);
    for (size_t i = 0; i < COUNT_OF(SCHEDULE); i++)
        if (SCHEDULE[i].level <= request->level &&
            !names_contain(request->disabled, SCHEDULE[i].name) &&
            rewriter_sweep(&rewriter, SCHEDULE[i].rewrite))
            names_add_once(context->arena, fired, SCHEDULE[i].name);
    rewriter_finish(&rewriter, graph);
}
