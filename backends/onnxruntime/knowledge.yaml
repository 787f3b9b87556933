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

# Passes that give up accuracy on purpose. A wrong value that one of them causes is named so.
trades:
  DoubleQDQPairsRemover: it merges two quantizations into one
  WeightBiasQuantization: it quantizes the float weights and biases of a quantized node
