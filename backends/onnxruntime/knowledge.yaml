# What the library does not tell about itself.

# Rewrite rules are never logged, so they are listed here under the pass that applies them.
rules:
  Level1_RuleBasedTransformer:
    - EliminateIdentity
    - EliminateSlice
    - UnsqueezeElimination
    - EliminateDropout
    - ExpandElimination
    - CastElimination
    - PreShapeNodeElimination
    - NoopElimination
    - DivMulFusion
    - FuseReluClip
    - GemmSumFusion
    - GemmTransposeFusion
    - NotWhereFusion
    - ConvAddFusion
    - ConvMulFusion
    - ConvBNFusion
    - Pad_Fusion
    - MatMul_BatchNormalization_Fusion
    - LabelEncoderFusion
  Level2_RuleBasedTransformer:
    - ClipQuantRewrite
    - ReluQuantRewrite
    - GemmTransposeFusion

# Options that must not change a result. A generated case may have any of these lines.
# Not dynamic_block_base: it splits work by timing, so the last bits change from run to run.
variations:
  - threads=2
  - threads=3
  - threads=4
  - threads=2,arena=on
  - threads=2,memory_pattern=off
  - threads=3,memory_pattern=off
  - threads=2,config.session.disable_prepacking=1
  - threads=2,config.session.qdqisint8allowed=1
  - threads=2,config.session.disable_quant_qdq=1
  - threads=2,config.session.disable_double_qdq_remover=1
  - threads=2,config.session.disable_qdq_constant_folding=1
  - threads=2,config.session.x64quantprecision=1
  - config.session.x64quantprecision=1,config.session.qdqisint8allowed=1
  - parallel=on
  - memory_pattern=off
  - arena=on
  - config.session.disable_prepacking=1
  - config.session.qdqisint8allowed=1
  - config.session.disable_aot_function_inlining=1
  - config.session.graph_optimizations_loop_level=2
  - config.session.enable_dq_matmulnbits_fusion=1
  - threads=2,config.session.prepack.enable_parallel=1
  - reload=ort
  - reload=ort,config.optimization.minimal_build_optimizations=save
  - reload=onnx
  - "reload=onnx,config.session.optimized_model_external_initializers_file_name=saved.data,\
    config.session.optimized_model_external_initializers_min_size_in_bytes=1"
  - "reload=onnx,config.session.optimized_model_external_initializers_file_name=saved.data,\
    config.session.optimized_model_external_initializers_min_size_in_bytes=128,\
    config.session.save_external_prepacked_constant_initializers=1"

# These run at every level, and cannot be switched off.
fixed_passes:
  - EnsureUniqueDQForNodeUnit
  - RemoveDuplicateCastTransformer
  - CastFloat16Transformer
  - MemcpyTransformer

# These run last, but after a change of theirs the others run again, and may only then do harm. So
# for blame they count as the first.
restarting_passes:
  - FuseFp16InitializerToFp32NodeTransformer

# Passes that run the code of another, so that one fix cures a bug in both.
same_code:
  LayerNormFusionL1: LayerNormFusion
  LayerNormFusionL2: LayerNormFusion
  GeluFusionL1: GeluFusion
  GeluFusionL2: GeluFusion
  TransposeOptimizer_CPUExecutionProvider: TransposeOptimizer
  NhwcTransformer: TransposeOptimizer

# Passes that give up accuracy on purpose. A wrong value that one of them causes is named so, if it
# is within the bound of diagnosis/trades.c.
trades:
  DoubleQDQPairsRemover: it merges two quantizations into one
  WeightBiasQuantization: it quantizes the float weights and biases of a quantized node

# An error that matches a pattern here states a limit of the implementation, so its verdict is
# `unsupported`. One that calls a valid model or input wrong is a bug. A pattern is a shell glob,
# without regard to case, and its `case` is a model in tests/refusals that meets it.
refusals:
  - pattern: "*not supported*"
    why: It names a type, an attribute or a mode that the kernel lacks.
    case: same-padding-with-dilation
  - pattern: "*unsupported*"
    why: The same, in another word.
    case: constant-of-float8
  - pattern: "*does not support*"
    why: The same, as for recurrent operators on float64.
    case: gru-of-float64
  - pattern: "We do not support type [[]9] for now"
    why: The ort format cannot describe an optional, and says so when a model is saved in it.
    case: optional-in-ort-format
  - pattern: "*only support*"
    why: It lists the forms that the kernel has.
    case: resize-of-outer-axes
  - pattern: "*Only 4-D or 5-D tensor is supported*"
    why: GridSample lists the ranks that it has.
    case: grid-sample-of-rank-3
  - pattern: "*Updating cos_cache and sin_cache * is not currently supported*"
    why: RotaryEmbedding says that it cannot yet extend its caches.
    case: rotary-cache-too-short
  - pattern: "*MLDataType for: * is not currently registered or supported*"
    why: The release lacks an element type.
    case: newest-element-type
  - pattern: "*InferenceContextImpl::getInputData*: NOT_IMPLEMENTED :"
    why: The same, where shape inference reads such a constant for a local function.
    case: float6-for-a-function
  - pattern: "*is not a registered function/op*"
    why: The release lacks an operator, or its domain.
    case: operator-of-another-domain
  - pattern: "*official released onnx opset versions*"
    why: The opset is newer than the release.
    case: newest-opset
  - pattern: "*Unrecognized attribute: *t_window_size for operator Attention*"
    why: ONNX added version 25 of Attention to a released opset, and the release is older than that.
    case: attention-with-a-window
  - pattern: "*zero point of per-channel filter must be same*by design*"
    why: QLinearConv takes symmetric weights only, and says that this is meant.
    case: filter-zero-points
  - pattern: "*MatmulInteger : input1 zero point must be a scalar*"
    why: The kernel has no form with a zero point for each row.
    case: integer-product-by-rows
  - pattern: "*QLinearMatmul : input zero point must be a scalar*"
    why: The same for QLinearMatMul.
    case: quantized-product-by-rows
  - pattern: "*is not defined for empty set with bool type*"
    why: The kernel has no result for an empty set of bools, and says so.
    case: maximum-of-no-bools
  - pattern: "*while running ReduceM[ai][xn] node. Name:'*' Status Message:"
    why: Older releases throw that same limit without words.
    case: maximum-of-no-bools
  - pattern: "*LRN*size_ % 2 == 1*"
    why: The kernel has only windows with a middle.
    case: lrn-of-even-size
  - pattern: "*LRN*X_shape.NumDimensions() == 4*"
    why: The kernel has only images.
    case: lrn-of-another-rank
  - pattern: "*DeformConv*Input X must be 4D*"
    why: The kernel has only images.
    case: deform-conv-of-another-rank
  - pattern: "*Pad should be smaller than kernel*"
    why: The pooling kernels state this as their limit when they are made.
    case: pool-with-wide-pads
  - pattern: "*Pad reflect: * exceeds maximum allowed*"
    why: The kernel reflects only once, and names the widest pad that it takes.
    case: pad-reflected-twice
  - pattern: "*Pad reflect requires axis length*"
    why: The same limit, on an axis of one element.
    case: pad-reflected-from-one
  - pattern: "*Failed to construct locale with name*"
    why: The machine lacks the locale that the model names.
    case: missing-locale
  - pattern: "*Can't slice a tensor with a subbyte element type*"
    why: Scan says that it has no slices of packed types.
    case: scan-of-int4
