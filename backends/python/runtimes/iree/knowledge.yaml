# What IREE lacks. docs/backends.md has the format. A `case` is a graph that meets its pattern.
types: [bool, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float16, float32, float64]
# Listed, since to probe for each would cost a compilation.
operators: [Abs, Acos, Acosh, Add, And, ArgMax, ArgMin, Asin, Asinh, Atan, Atanh, AveragePool,
  BatchNormalization, Bernoulli, BitShift, BitwiseAnd, BitwiseNot, BitwiseOr, BitwiseXor,
  BlackmanWindow, Cast, CastLike, Ceil, Celu, CenterCropPad, Clip, Col2Im, Compress, Concat,
  ConcatFromSequence, Constant, ConstantOfShape, Conv, ConvInteger, ConvTranspose, Cos, Cosh,
  CumSum, DFT, DeformConv, DepthToSpace, DequantizeLinear, Det, Div, Dropout, DynamicQuantizeLinear,
  Einsum, Elu, Equal, Erf, Exp, Expand, EyeLike, Flatten, Floor, GRU, Gather, GatherElements,
  GatherND, Gelu, Gemm, GlobalAveragePool, GlobalLpPool, GlobalMaxPool, Greater, GreaterOrEqual,
  GridSample, GroupNormalization, HammingWindow, HannWindow, HardSigmoid, HardSwish, Hardmax,
  Identity, If, InstanceNormalization, IsInf, IsNaN, LRN, LSTM, LayerNormalization, LeakyRelu, Less,
  LessOrEqual, Log, LogSoftmax, LpNormalization, LpPool, MatMul, MatMulInteger, Max, MaxPool,
  MaxRoiPool, MaxUnpool, Mean, MeanVarianceNormalization, MelWeightMatrix, Min, Mish, Mod, Mul,
  Multinomial, Neg, NegativeLogLikelihoodLoss, NonMaxSuppression, NonZero, Not, OneHot, Optional,
  OptionalGetElement, OptionalHasElement, Or, PRelu, Pad, Pow, QLinearConv, QLinearMatMul,
  QuantizeLinear, RNN, RandomNormal, RandomNormalLike, RandomUniform, RandomUniformLike, Range,
  Reciprocal, ReduceL1, ReduceL2, ReduceLogSum, ReduceLogSumExp, ReduceMax, ReduceMean, ReduceMin,
  ReduceProd, ReduceSum, ReduceSumSquare, Relu, Reshape, Resize, ReverseSequence, RoiAlign,
  RotaryEmbedding, Round, STFT, ScatterElements, ScatterND, Selu, SequenceAt, SequenceConstruct,
  SequenceEmpty, SequenceErase, SequenceInsert, SequenceLength, SequenceMap, Shape, Shrink, Sigmoid,
  Sign, Sin, Sinh, Size, Slice, Softmax, SoftmaxCrossEntropyLoss, Softplus, Softsign, SpaceToDepth,
  Split, SplitToSequence, Sqrt, Squeeze, Sub, Sum, Tan, Tanh, TfIdfVectorizer, ThresholdedRelu,
  Tile, TopK, Transpose, Trilu, Unique, Unsqueeze, Where, Xor]
refusals:
  - pattern: "*Unhandled ONNX TensorProto data*"
    why: Its importer names a type that it reads only as raw bytes.
    case: '(uint16[1] x) => (uint16[1] y) <uint16[1] c = {1}> { y = Add(x, c) }'
  - pattern: "*unimplemented: *"
    why: A rule names the form that it does not lower.
    case: >-
      (float[3,6] x, int64[1] axes) => (float[?,?] y) <int64[1] s = {0}, int64[1] e = {1}> { y =
      Slice(x, s, e, axes) }
  - pattern: "*failed to legalize operation*"
    why: That is how MLIR says that no rule lowers this form of an operator.
    case: '(float[2] x) => (uint16[2] y) { y = Cast<to = 4>(x) }'
wrappers:
  - '^RuntimeError: '
