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
    types: [float16, uint16]
    why: Its importer names a type that it reads only as raw bytes.
    case: '(uint16[1] x) => (uint16[1] y) <uint16[1] c = {1}> { y = Add(x, c) }'
  - pattern: "*unimplemented: *"
    why: A rule names the form that it does not lower.
    case: >-
      (float[3,6] x, int64[1] axes) => (float[?,?] y) <int64[1] s = {0}, int64[1] e = {1}> { y =
      Slice(x, s, e, axes) }
  - pattern: '*legalize operation ''torch.operator''*"onnx.{operator}"*'
    opsets: 7-15
    why: This says that no rule converts the node. Each rule begins at some version up to 16.
    case: '<ir_version: 10, opset_import: ["" : 8]> g (float[2] x) => (float[2] y) { y = Ceil(x) }'
  - pattern: '*legalize operation ''torch.operator''*"onnx.{operator}"*-> *,ui[136][624]>*'
    operators: [BlackmanWindow, Cast, CastLike, EyeLike, HammingWindow, HannWindow]
    why: These give no unsigned type wider than a byte.
    case: '(float[2] x) => (uint16[2] y) { y = Cast<to = 4>(x) }'
  - pattern: '*legalize operation ''torch.operator''*"onnx.{operator}"*'
    attributes: [seed]
    why: It has no seeds.
    case: '(float[2] x) => (float[2] y) { y = Bernoulli<seed = 1.0>(x) }'
  - pattern: '*legalize operation ''torch.operator''*"onnx.{operator}"*-> (*!torch.none*'
    operators: [BatchNormalization]
    attributes: [training_mode=1]
    why: In training, it gives all of the statistics.
    case: >-
      (float[2,1] x, float[1] s) => (float[2,1] y, float[1] v) { y, "", v =
      BatchNormalization<training_mode = 1>(x, s, s, s, s) }
  - pattern: '*legalize operation ''torch.operator''*"onnx.{operator}"*'
    operators: [DequantizeLinear, QuantizeLinear]
    attributes: [block_size, precision]
    why: It has no blocks, and no other precision.
    case: >-
      (float[1,2] x) => (uint8[1,2] y) <float[1,1] s = {1}> { y = QuantizeLinear<block_size = 2>(x,
      s) }
  - pattern: '*legalize operation ''torch.operator''*"onnx.{operator}"*'
    operators: [DequantizeLinear, QuantizeLinear]
    types: [int16, int32, uint16]
    why: It quantizes no integers, and to none wider than a byte.
    case: '(int32[2] x) => (uint8[2] y) <int32 s = {1}> { y = QuantizeLinear(x, s) }'
  - pattern: '*legalize operation ''torch.operator''*"onnx.{operator}"*'
    operators: [Shrink]
    types: [int8, int16, int32, int64, uint8, uint16, uint32, uint64]
    why: It has no integers.
    case: '(int64[2] x) => (int64[2] y) { y = Shrink(x) }'
  - pattern: '*legalize operation ''torch.operator''*"onnx.{operator}"*'
    operators: [RoiAlign, ScatterElements, SplitToSequence, Unique]
    attributes: [mode=max, reduction=max, reduction=min, keepdims=0, sorted=0]
    why: It lacks these values.
    case: >-
      (float[1] x) => (float[1] y) <int64[1] i = {0}> { y = ScatterElements<reduction = "max">(x, i,
      x) }
  - pattern: '*legalize operation ''torch.operator''*"onnx.{operator}"*'
    operators: [LpPool, MaxPool]
    attributes: [auto_pad, ceil_mode=1, dilations, storage_order=1]
    why: It lacks these attributes, or some of their values.
    case: >-
      (float[1,1,2,2] x) => (float[1,1,2,2] y) { y = LpPool<kernel_shape = [2, 2], auto_pad =
      "SAME_UPPER">(x) }
  - pattern: '*legalize operation ''torch.operator''*"onnx.{operator}"*'
    operators: [LRN, RotaryEmbedding]
    open_extent: true
    why: These need the extents as numbers.
    case: '(float[N,M,1,4] x) => (float[N,M,1,4] y) { y = LRN<size = 5>(x) }'
  - pattern: '*legalize operation ''torch.operator''*"onnx.{operator}"*'
    operators: [Col2Im, ConcatFromSequence, ConvInteger, ConvTranspose, DeformConv, DFT, Dropout,
      GridSample, GRU, LSTM, MaxUnpool, Resize, RNN]
    why: The rules for these have only the ranks, modes and optional operands of their PyTorch kin.
    case: '(float[1,1,1] x) => (float[1,1,1] y) { y = GridSample(x, x) }'
  - pattern: "*failed to legalize operation 'torch.[acptv]*"
    operators: [CumSum, SplitToSequence, TopK]
    computed: [1]
    why: The node became an operator of PyTorch, whose rule lowers it only for a constant here.
    case: '(float[2] x, int64 axis) => (float[2] y) { y = CumSum(x, axis) }'
  - pattern: "*failed to legalize operation 'torch.[acptv]*"
    operators: [Pad]
    attributes: [mode=edge, mode=reflect, mode=wrap]
    why: The same, for a mode that it has only for the last axes of some ranks.
    case: '(float[2] x) => (float[3] y) <int64[2] p = {1, 0}> { y = Pad<mode = "wrap">(x, p) }'
  - pattern: "*failed to legalize operation 'torch.[acptv]*"
    operators: [DeformConv, DFT, MaxRoiPool, MaxUnpool, NegativeLogLikelihoodLoss, RoiAlign,
      SoftmaxCrossEntropyLoss]
    why: The same, for operators of which it lowers few forms or none.
    case: >-
      (float[1,1,2,2] x) => (float[1,1,1,1] y) <float[1,5] r = {0, 0, 0, 1, 1}> { y =
      MaxRoiPool<pooled_shape = [1, 1]>(x, r) }
  - pattern: '*legalize operation ''torch.operator''*"onnx.{operator}"*-> (*'
    operators: [LayerNormalization]
    why: It gives the mean and the deviation both, or neither.
    case: '(float[2] x) => (float[2] y, float[1] m) { y, m = LayerNormalization(x, x) }'
  - pattern: '*legalize operation ''torch.operator''*"onnx.Constant"}> {torch.onnx.value_float*'
    why: It lacks these short forms of a constant.
    case: '() => (float[2] y) { y = Constant<value_floats = [1.0, 2.0]>() }'
  - pattern: "*legalize operation 'torch.aten.matmul'*!torch.vtensor<[[][0-9?]],*) -> *"
    operators: [MatMul, MatMulInteger]
    why: It multiplies no vector with a batch of matrices.
    case: '(float[2] x, float[1,2,2] w) => (float[1,2] y) { y = MatMul(x, w) }'
  - pattern: "*tensor shape dimension * mismatch; expected * but have 1;*"
    operators: [Add, And, BitShift, BitwiseAnd, BitwiseOr, BitwiseXor, Div, Equal, Greater,
      GreaterOrEqual, Less, LessOrEqual, Max, Mean, Min, Mod, Mul, Or, Pow, PRelu, Sub, Sum, Where,
      Xor]
    open_extent: true
    why: It takes it that a named extent is not broadcast, and checks that when it runs.
    case: '(float[N] x) => (float[2] y) <float[2] c = {1, 2}> { y = Add(c, x) }'
  - pattern: "*legalize operation 'torch.aten.scatter.src'*"
    operators: [Unique]
    attributes: [axis]
    why: It has only the form that flattens the input.
    case: >-
      (float[2,2] x) => (float[?,2] y, int64[?] i, int64[?] j, int64[?] n) { y, i, j, n =
      Unique<axis = 0>(x) }
  - pattern: '*legalize operation ''torch.operator''*"onnx.Unique"*: (*[?]*) -> *'
    operators: [Unique]
    why: It needs the extents of the input as numbers.
    case: '(float[N,4] x) => (float[?] y, int64[?] i) { y, i = Unique(x) }'
  - pattern: "*legalize operation 'torch.constant.*"
    operators: [ReduceL1, ReduceL2, ReduceLogSum, ReduceLogSumExp, ReduceMax, ReduceMean, ReduceMin,
      ReduceProd, ReduceSum, ReduceSumSquare]
    computed: [1]
    why: It lowers a reduction only over axes that it can work out when it compiles.
    case: '(float[N,1] x, int64[2] axes) => (float y) { y = ReduceMin<keepdims = 0>(x, axes) }'
  - pattern: "*legalize operation 'torch.constant.*"
    operators: [ReduceMean]
    types: [int32, int64, uint32, uint64]
    why: It has no mean of integers.
    case: '(int32[2] x) => (int32[1] y) { y = ReduceMean(x) }'
  - pattern: "*legalize operation 'torch.onnx.rotary_embedding'*"
    operators: [RotaryEmbedding]
    attributes: [num_heads]
    why: It has only inputs of rank 4, which need no such attribute.
    case: >-
      (float[1,2,2] x, float[2,1] c) => (float[1,2,2] y) <int64[1,2] p = {0, 1}> { y =
      RotaryEmbedding<num_heads = 1>(x, c, c, p) }
  - pattern: "*legalize operation 'torch.aten.squeeze'*"
    operators: [Squeeze]
    open_extent: true
    why: Without axes, it needs the extents as numbers.
    case: '(float[N,M] x) => (float[?] y) { y = Squeeze(x) }'
  - pattern: '*legalize operation ''torch.operator''*"onnx.{operator}"*'
    operators: [ReduceProd]
    open_extent: true
    why: It multiplies element by element, so it needs the extents as numbers.
    case: '(float[N,M] x) => (float[N] y) <int64[1] a = {1}> { y = ReduceProd<keepdims = 0>(x, a) }'
  - pattern: '*legalize operation ''torch.operator''*"onnx.{operator}"*-> *,si16>*'
    operators: [Cast]
    attributes: [to=5]
    why: It gives no int16 either.
    case: '(float[2] x) => (int16[2] y) { y = Cast<to = 5>(x) }'
  - pattern: "*'tensor.pad' op padding must be non-negative*"
    operators: [Pad]
    why: It has no pads that crop.
    case: '(float[2] x) => (float[1] y) <int64[2] p = {0, -1}> { y = Pad(x, p) }'
  - pattern: "*legalize operation 'torch.aten.__interpolate*: (!torch.vtensor<[[]?,?,?,?,?],*"
    operators: [Resize]
    attributes: [mode=linear]
    why: It interpolates in no volume.
    case: >-
      (float[1,1,1,1,1] x) => (float[1,1,1,1,2] y) <int64[5] s = {1, 1, 1, 1, 2}> { y = Resize<mode
      = "linear">(x, "", "", s) }
wrappers:
  - '^RuntimeError: '
