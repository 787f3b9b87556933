# What tinygrad lacks. docs/backends.md has the format. A `case` is a graph that meets its pattern.
types: [bool, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float16, float32, float64]
# Listed, since to probe for each would cost a compilation.
operators: [Abs, Acos, Acosh, Add, AffineGrid, And, ArgMax, ArgMin, Asin, Asinh, Atan, Atanh,
  Attention, AveragePool, BatchNormalization, BitwiseAnd, BitwiseNot, BitwiseOr, BitwiseXor,
  BlackmanWindow, Cast, CastLike, Ceil, Celu, CenterCropPad, Clip, Compress, Concat, Constant,
  ConstantOfShape, Conv, ConvInteger, ConvTranspose, Cos, Cosh, CumSum, DepthToSpace,
  DequantizeLinear, Div, Dropout, DynamicQuantizeLinear, Einsum, Elu, Equal, Erf, Exp, Expand,
  EyeLike, Flatten, Floor, Gather, GatherElements, GatherND, Gelu, Gemm, GlobalAveragePool,
  GlobalMaxPool, Greater, GreaterOrEqual, GroupNormalization, HammingWindow, HannWindow,
  HardSigmoid, HardSwish, Hardmax, Identity, If, ImageDecoder, InstanceNormalization, IsInf, IsNaN,
  LRN, LayerNormalization, LeakyRelu, Less, LessOrEqual, Log, LogSoftmax, LpNormalization, MatMul,
  MatMulInteger, Max, MaxPool, MaxUnpool, Mean, MeanVarianceNormalization, Min, Mish, Mod, Mul, Neg,
  NegativeLogLikelihoodLoss, NonZero, Not, OneHot, OptionalGetElement, OptionalHasElement, Or,
  PRelu, Pad, Pow, QLinearConv, QLinearMatMul, QuantizeLinear, RMSNormalization, Range, Reciprocal,
  ReduceL1, ReduceL2, ReduceLogSum, ReduceLogSumExp, ReduceMax, ReduceMean, ReduceMin, ReduceProd,
  ReduceSum, ReduceSumSquare, Relu, Reshape, Resize, RotaryEmbedding, Round, ScatterElements,
  ScatterND, Selu, Shape, Shrink, Sigmoid, Sign, Sin, Sinh, Size, Slice, Softmax,
  SoftmaxCrossEntropyLoss, Softplus, Softsign, SpaceToDepth, Split, Sqrt, Squeeze, Sub, Sum, Swish,
  Tan, Tanh, TensorScatter, ThresholdedRelu, Tile, TopK, Transpose, Trilu, Unsqueeze, Where, Xor]
refusals:
  - pattern: "*only float32 is supported*"
    attributes: [stash_type]
    why: It names the one stash_type that it has.
    case: '(float[2] x) => (float[2] y) { y = RMSNormalization<stash_type = 11>(x, x) }'
  - pattern: "*is not a valid Domain*"
    why: It has no local functions, and a fixed list of domains.
    case: >-
      <ir_version: 10, opset_import: ["" : 23, "local" : 1]> g (float[2] x) => (float[2] y) { y =
      Neg(x) }
  - pattern: "*has mismatch on dim=*Expected None*"
    open_extent: true
    why: It takes only extents that have a number or a name.
    case: '(float[?] x) => (float[?] y) { y = Neg(x) }'
  - pattern: "*got an unexpected keyword argument 'output_dtype'*"
    operators: [DequantizeLinear]
    attributes: [output_dtype]
    why: An operator is a function, whose keywords are the attributes that it has.
    case: '(int8[2] x, float s) => (float[2] y) { y = DequantizeLinear<output_dtype = 1>(x, s) }'
  - pattern: "*got an unexpected keyword argument 'precision'*"
    operators: [QuantizeLinear]
    attributes: [precision]
    why: The same.
    case: '(float[2] x, float s) => (uint8[2] y) { y = QuantizeLinear<precision = 1>(x, s) }'
  - pattern: "*got an unexpected keyword argument 'round_mode'*"
    operators: [Cast, CastLike]
    attributes: [round_mode]
    why: The same.
    case: >-
      <ir_version: 10, opset_import: ["" : 24]> g (float[2] x) => (float[2] y) { y = Cast<to = 1,
      round_mode = "up">(x) }
  - pattern: "*got an unexpected keyword argument '*_window_size'*"
    operators: [Attention]
    attributes: [left_window_size, right_window_size]
    why: The same.
    case: >-
      <ir_version: 10, opset_import: ["" : 29]> g (float[1,1,2,2] x) => (float[1,1,2,2] y) { y =
      Attention<left_window_size = 1>(x, x, x) }
  - pattern: "*got an unexpected keyword argument '*a'*"
    operators: [HammingWindow]
    attributes: [alpha, beta]
    why: The same.
    case: >-
      <ir_version: 10, opset_import: ["" : 29]> g (int64 n) => (float[?] y) { y =
      HammingWindow<alpha = 0.5>(n) }
  - pattern: "*got an unexpected keyword argument 'epsilon'*"
    operators: [MeanVarianceNormalization]
    attributes: [epsilon]
    why: The same.
    case: >-
      <ir_version: 10, opset_import: ["" : 29]> g (float[1,1,2,2] x) => (float[1,1,2,2] y) { y =
      MeanVarianceNormalization<epsilon = 0.1>(x) }
  - pattern: "*got an unexpected keyword argument 'stash_type'*"
    operators: [Range]
    attributes: [stash_type]
    why: The same.
    case: >-
      <ir_version: 10, opset_import: ["" : 29]> g (float x) => (float[?] y) <float s = {1}> { y =
      Range<stash_type = 1>(x, x, s) }
  - pattern: "*got an unexpected keyword argument 'mode'*"
    operators: [SpaceToDepth]
    attributes: [mode]
    why: The same.
    case: >-
      <ir_version: 10, opset_import: ["" : 29]> g (float[1,1,2,2] x) => (float[1,4,1,1] y) { y =
      SpaceToDepth<blocksize = 2, mode = "CRD">(x) }
  - pattern: "*got an unexpected keyword argument 'axis'*"
    operators: [TensorScatter]
    attributes: [axis]
    why: The same.
    case: >-
      <ir_version: 10, opset_import: ["" : 24]> g (float[1,1,1] x) => (float[1,1,1] y) { y =
      TensorScatter<axis = 1>(x, x) }
  - pattern: "*got an unexpected keyword argument 'k'*"
    operators: [TopK]
    attributes: [k]
    why: The same.
    case: >-
      <ir_version: 10, opset_import: ["" : 9]> g (float[2] x) => (float[1] y, int64[1] i) { y, i =
      TopK<k = 1>(x) }
  - pattern: "*causes wrapping around more than once*"
    operators: [Pad]
    attributes: [mode=wrap]
    why: It wraps at most once.
    case: '(float[1] x) => (float[3] y) <int64[2] p = {0, 2}> { y = Pad<mode = "wrap">(x, p) }'
  - pattern: "KeyError*: 'mean'"
    operators: [ScatterElements]
    attributes: [reduction=mean]
    why: It looks the reduction up among those that it has.
    case: >-
      <ir_version: 10, opset_import: ["" : 29]> g (float[1] x) => (float[1] y) <int64[1] i = {0}> {
      y = ScatterElements<reduction = "mean">(x, i, x) }
wrappers:
  - 'get_onnx_ops\.<locals>\.'
