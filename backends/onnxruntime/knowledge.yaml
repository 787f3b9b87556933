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

# Passes that give up accuracy on purpose. A wrong value that one of them causes is named so.
trades:
  DoubleQDQPairsRemover: it merges two quantizations into one
  WeightBiasQuantization: it quantizes the float weights and biases of a quantized node

# An error that matches a pattern here states a deliberate limit, so its verdict is
# `unsupported`. A pattern is a shell glob, without regard to case.
refusals:
  - "*not supported*"
  - "*unsupported*"
  - "*not implemented*"
  - "*does not support*"
  - "*only support*"
  - "*support * only*"
  - "*is not a registered function/op*"
  - "*official released onnx opset versions*"
  - "*by design*"
  - "*Invalid entries in sequence_lens*"
  # Its "not implemented" exception, when that is thrown without words.
  - "*Status Message:"
  - "*Attention*must be greater than 0*"
  - "*GetAttr(?hidden_size?*"

  - "*DFT input signal dimension must be greater than zero*"
  - "*is not defined for empty set with bool type*"
  # For a type without a kernel, the function body is inlined, and may not take that type either.
  - "*Type Error: Type * of input parameter (_inlfunc_*) of operator * is invalid*"

  - "*Updating cos_cache and sin_cache * is not currently supported*"
  - "*Can't slice a tensor with a subbyte element type*"
  - "*Loop subgraph input * has unknown shape*"

  - "*MatmulInteger : input1 zero point must be a scalar*"
  - "*QLinearMatmul : input zero point must be a scalar*"
  - "*QLinearMatmul : input scale must be a scalar*"
  - "*Attribute saturate is only used for cast to float 8 types*"
  - "*DequantizeLinear with type * should have no zero point*"
  - "*MLDataType for: * is not currently registered or supported*"
  - "*Attribute round_mode is only used for cast to*"

  - "*size_ % 2 == 1*"
  - "*Pad should be smaller than kernel*"
  - "*LRN*X_shape.NumDimensions() == 4*"
  - "*DeformConv*Input X must be 4D*"
  - "*Invalid input shape. Only N can be zero*"
  - "*DeformConv*must be positive*"
  - "*Invalid deform conv dimensions*"
  - "*Size of X.shape?axis:? must be *"

  - "*Pad reflect: * exceeds maximum allowed*"
  - "*Pad reflect requires axis length*"
  - "*Pad*Input tensor has no dimensions*"

  - "*exclude_outside can be set to 1 when*"
  - "*Only 4-D or 5-D tensor is supported*"
  - "*Failed to construct locale with name*"
  - "*either ?C? or ?B,C? dimensions with B > 0*"
  - "*Multinomial*batch_size is < 1*"
  - "*Input spatial dimensions must be non-empty for sampling*"
