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

# An error with one of these patterns states a deliberate limit, so its verdict is `unsupported`.
# A pattern is a shell glob, without regard to case. The last ones are limits that are stated as a
# bare condition.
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
  - "*size_ % 2 == 1*"
  - "*Pad should be smaller than kernel*"
  - "*Pad reflect: * exceeds maximum allowed*"
  - "*MatmulInteger : input1 zero point must be a scalar*"
