// The rule of each pass.
#pragma once

#include "backends/cpu/optimizer/rewriter.h"

// cleaning.c
Rewrite cpu_fold_constants, cpu_fold_all_but_dequantization, cpu_drop_dead_node,
    cpu_share_common_node, cpu_drop_no_op, cpu_shorten_casts;

// widening.c
Rewrite cpu_widen_halves;

// transposes.c
typedef struct {
    int rank, axes[MAX_RANK];
} Order;
Fact *cpu_before_transpose(const Fact *fact, Order *order); // NULL if no Transpose made it
Node cpu_transpose_node(Rewriter *rewriter, const Order *order);
Rewrite cpu_push_transposes;

// channels.c
Order cpu_order_to_channels_first(int rank);
Node cpu_channels_last_node(Rewriter *rewriter, const Site *site);
Rewrite cpu_put_channels_last;

// quantized.c
Rewrite cpu_quantize_layout, cpu_use_integer_kernel;

// fusions.c
Rewrite cpu_fold_batch_normalization, cpu_fuse_layer_normalization, cpu_fuse_gelu;

// attention.c
Rewrite cpu_fuse_attention;

// chains.c
Rewrite cpu_fuse_epilogue, cpu_fuse_chain;
