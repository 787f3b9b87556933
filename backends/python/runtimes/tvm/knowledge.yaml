# What TVM lacks. docs/backends.md has the format. A `case` is a graph that meets its pattern.
types: [bool, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float16, float32, float64]
# Listed, since to probe for each would cost a compilation.
operators: [Abs, Acos, Acosh, Add, AffineGrid, And, ArgMax, ArgMin, Asin, Asinh, Atan, Atanh,
  AveragePool, BatchNormalization, BitShift, BitwiseAnd, BitwiseNot, BitwiseOr,
  BitwiseXor, Cast, CastLike, Ceil, Clip, Compress, Concat, ConcatFromSequence, Constant,
  ConstantOfShape, Conv, ConvTranspose, Cos, Cosh, CumSum, DepthToSpace, DequantizeLinear, Div,
  Dropout, DynamicQuantizeLinear, Einsum, Elu, Equal, Erf, Exp, Expand, EyeLike, Flatten, Floor,
  Gather, GatherElements, GatherND, Gelu, Gemm, GlobalAveragePool, GlobalLpPool, GlobalMaxPool,
  Greater, GreaterOrEqual, GridSample, GroupNormalization, HardSigmoid, HardSwish, Hardmax,
  Identity, If, InstanceNormalization, IsInf, IsNaN, LRN, LayerNormalization, LeakyRelu, Less,
  LessOrEqual, Log, LogSoftmax, LpPool, MatMul, MatMulInteger, Max, MaxPool, MaxRoiPool, MaxUnpool,
  Mean, MeanVarianceNormalization, Min, Mish, Mod, Mul, Neg, NonMaxSuppression, NonZero, Not,
  OneHot, Optional, OptionalGetElement, OptionalHasElement, Or, PRelu, Pad, Pow, QuantizeLinear,
  RMSNormalization, Range, Reciprocal, ReduceL1, ReduceL2, ReduceLogSum, ReduceLogSumExp, ReduceMax,
  ReduceMean, ReduceMin, ReduceProd, ReduceSum, ReduceSumSquare, Relu, Reshape, Resize, RoiAlign,
  Round, ScatterElements, ScatterND, Selu, SequenceAt, SequenceConstruct, SequenceEmpty,
  SequenceErase, SequenceInsert, SequenceLength, Shape, Shrink, Sigmoid, Sign, Sin, Sinh, Size,
  Slice, Softmax, Softplus, Softsign, SpaceToDepth, Split, SplitToSequence, Sqrt, Squeeze, Sub, Sum,
  Tan, Tanh, ThresholdedRelu, Tile, TopK, Transpose, Trilu, Unique, Unsqueeze, Where, Xor]
refusals:
  - pattern: "*Only constant *"
    computed: [1, 2, 3, 4]
    why: It takes this operand only as a constant.
    case: '(int64[1] x, int64 depth, float[2] v) => (float[1,?] y) { y = OneHot(x, depth, v) }'
  - pattern: "*must be a constant*"
    computed: [1, 2, 3, 4]
    why: The same, in other words.
    case: '(float[4] x, int64[1] k) => (float[?] y, int64[?] i) { y, i = TopK(x, k) }'
  - pattern: "*currently*supported*"
    why: It names a form that it has, or one that it does not have yet.
    case: >-
      (float[1,1,1,1,1,1] x) => (float[1,1,1,1,1,1] y) { y = MaxPool<kernel_shape = [1, 1, 1, 1]>(x)
      }
  - pattern: "*Only * are supported*"
    why: It lists the forms that it has.
    case: '(float[2] x) => (float[4] y) <float[1] s = {2}> { y = Resize(x, "", s) }'
  - pattern: "*requires a statically*"
    open_extent: true
    why: It needs a rank or an extent when it compiles.
    case: '(float[2] x, int64[N] axes) => (float[?,?] y) { y = Unsqueeze(x, axes) }'
  - pattern: "*only statically known*"
    open_extent: true
    why: The same, in other words.
    case: '(float[N] x) => (float y) <int64[1] axes = {0}> { y = Squeeze(x, axes) }'
  - pattern: "*Cannot broadcast symbolic dimension*"
    open_extent: true
    why: The same, for the extents of a broadcast.
    case: '(float[N] x, float[M] z) => (float[?] y) { y = Max(x, z) }'
  - pattern: "*no value in Constant*"
    why: It lacks value_float and the other short forms.
    case: '(float x) => (float y) { c = Constant<value_float = 1.0>() y = Add(x, c) }'
  - pattern: "*Reshape requires the input new shape to be Shape*"
    operators: [Reshape]
    computed: [1]
    why: It takes a shape only as a constant, or straight from Shape.
    case: '(float[2] x, int64[1] s) => (float[2] y) { y = Reshape(x, s) }'
  - pattern: "*requires the input indices to have int64*"
    operators: [GatherND]
    types: [int32]
    why: It names the one type of index that it has.
    case: >-
      <ir_version: 10, opset_import: ["" : 29]> g (float[2] x) => (float y) <int32[1] i = {0}> { y =
      GatherND(x, i) }
  - pattern: "*Missing outputs during conversion*Got 1 in {operator}.*"
    operators: [MaxPool]
    why: It lacks the indices, which are an optional output.
    case: >-
      (float[1,1,2] x) => (float[1,1,2] y, int64[1,1,2] i) { y, i = MaxPool<kernel_shape = [1]>(x) }
  - pattern: "*CodeGenVM cannot emit this Relax operator directly*"
    open_extent: true
    why: No rule lowers an operator whose result has lost its shape, as in a broadcast of names.
    case: '(float[N] x, float[2] z) => (float[2] y) { y = Add(x, z) }'
  - pattern: "*Expect value to be constant*"
    open_extent: true
    why: It needs this extent as a number.
    case: '(float[M,N] x) => (float[M,N] y) <float s = {0.5}> { y = PRelu(x, s) }'
  - pattern: "*Unsupported input datatype*"
    operators: [DequantizeLinear, QuantizeLinear]
    why: It names a type that it lacks.
    case: '(int32[2] x) => (uint8[2] y) <int32 s = {1}> { y = QuantizeLinear(x, s) }'
  - pattern: "*must have the same datatype*R.power(*"
    operators: [Pow]
    why: It has no exponent of another type. To say it of operands that it made itself is a bug.
    case: '(float[2] x) => (float[2] y) <int32 e = {2}> { y = Pow(x, e) }'
  - pattern: "*cannot handle ShapeExpr inputs*"
    operators: [Shape]
    why: Only some of its operators take what is computed from a shape.
    case: '(float[2] x) => (int64[1] y) { s = Shape(x) y = Neg(s) }'
  - pattern: "*'Var' object has no attribute 'value'*"
    operators: [Pad]
    computed: [2]
    why: It reads the value to pad with as a constant.
    case: '(float[1] x, float v) => (float[2] y) <int64[2] p = {0, 1}> { y = Pad(x, p, v) }'
  - pattern: "*'Var' object has no attribute 'value'*"
    operators: [Expand, MaxUnpool]
    open_extent: true
    why: These read each extent as a number.
    case: '(float[N,1] x) => (float[?,?] y) <int64[1] s = {1}> { y = Expand(x, s) }'
  - pattern: "*int() argument must be*a real number, not *"
    attributes: [auto_pad=SAME_UPPER, auto_pad=SAME_LOWER]
    open_extent: true
    why: It works out such pads from the extents when it converts.
    case: >-
      (float[N,1,1] x) => (float[N,1,1] y) { y = MaxPool<kernel_shape = [1], auto_pad =
      "SAME_UPPER">(x) }
  - pattern: "*relax.op.one_hot*Expected `int` but got*"
    operators: [Hardmax]
    open_extent: true
    why: It needs the extent of the axis as a number.
    case: '(float[N] x) => (float[N] y) { y = Hardmax(x) }'
  - pattern: "*object of type 'NoneType' has no len()*"
    open_extent: true
    why: The shape of an operand is None where it could not be inferred from named extents.
    case: >-
      (float[1,N,1,1] x, float[2,1,1] z) => (float[1,2,1,1] y) { t = Add(x, z) y =
      AveragePool<kernel_shape = [1, 1]>(t) }
  - pattern: "*'NoneType' object is not iterable*"
    open_extent: true
    why: The same, in other words.
    case: '(float[1,N] x, float[2] z) => (float[1,2] y) { t = Add(x, z) y = Flatten(t) }'
  - pattern: "*ScatterND op requires the updates tensor to have the shape*"
    operators: [ScatterND]
    open_extent: true
    why: It takes a named extent as unequal to any number.
    case: >-
      (float[1,1] x, float[N] u) => (float[1,1] y) <int64[1,2] i = {0, 0}> { y = ScatterND(x, i, u)
      }
  - pattern: "*ValueError in qdq: Size mismatch*"
    operators: [DequantizeLinear, QuantizeLinear]
    open_extent: true
    why: The same, for a scale along an axis.
    case: >-
      (int8[N] x) => (float[2] y) <float[2] s = {1, 1}> { y = DequantizeLinear<axis = 0>(x, s) }
  - pattern: "*gamma and beta shapes do not match*"
    operators: [LayerNormalization]
    why: It broadcasts neither.
    case: '(float[1] x, float s) => (float[1] y) { y = LayerNormalization(x, s, x) }'
  - pattern: "*TopK sorted must be 1*"
    operators: [TopK]
    attributes: [sorted=0]
    why: It names the one value that it has.
    case: >-
      (float[2] x) => (float[1] y, int64[1] i) <int64[1] k = {1}> { y, i = TopK<sorted = 0>(x, k) }
  - pattern: "*requires the input tensor to have float dtype*"
    operators: [Erf, PRelu, ReduceL2, ReduceLogSum, ReduceLogSumExp]
    types: [int8, int16, int32, int64, uint8, uint16, uint32, uint64]
    why: These have no integers.
    case: '(int32[2] x) => (int32[2] y) { y = PRelu(x, x) }'
  - pattern: "*requires the input indices to have integer dtype*"
    operators: [OneHot]
    why: It has no indices of floats.
    case: >-
      (float[1] x) => (float[1,2] y) <int64 n = {2}, float[2] v = {0, 1}> { y = OneHot(x, n, v) }
  - pattern: '*unknown intrinsic*name="tirx.{operator}"*'
    operators: [Acos, Acosh, Asin, Asinh, Atan, Atanh, Cosh, Sinh]
    types: [float16]
    why: LLVM has these only for wider floats.
    case: '(float16[2] x) => (float16[2] y) { y = Asin(x) }'
  - pattern: "*IndexError*index *out of *"
    operators: [Resize]
    attributes: [axes]
    why: It lacks this attribute, and looks for a size for every axis.
    case: >-
      (float[1,1,1] x) => (float[1,1,1] y) <int64[2] s = {1, 1}> { y = Resize<axes = [0, 1]>(x, "",
      "", s) }
  - pattern: "*requires the input gamma, beta, etc., to have size same as*"
    operators: [LayerNormalization, RMSNormalization]
    why: It broadcasts no weight of a normalization, and takes no named extent for a number.
    case: '(float[2] x) => (float[2] y) <float[1] s = {1}> { y = RMSNormalization(x, s) }'
  - pattern: "*relax.nn.batch_norm*input axis 1 is out of range*"
    operators: [BatchNormalization]
    why: It has no vectors.
    case: >-
      (float[2] x) => (float[2] y) <float[1] s = {1}> { y = BatchNormalization(x, s, s, s, s) }
  - pattern: "*scale param datatype should be one of*"
    operators: [QuantizeLinear]
    types: [int32]
    why: It lists the types of scale that it has.
    case: '(float[2] x) => (uint8[2] y) <int32 s = {1}> { y = QuantizeLinear(x, s) }'
  - pattern: "*dtype mismatch between input*and attribute*"
    operators: [EyeLike]
    attributes: [dtype]
    why: It has only the type of the input.
    case: '(float[1,1] x) => (double[1,1] y) { y = EyeLike<dtype = 11>(x) }'
  - pattern: "*relax.nn.prelu*input axis * is out of range*"
    operators: [PRelu]
    why: It has only inputs with an axis of channels.
    case: '(float x) => (float y) { y = PRelu(x, x) }'
  - pattern: "*expects the given output image size to be a*"
    operators: [Resize]
    attributes: [axes]
    why: It lacks this attribute, and finds too few sizes.
    case: >-
      (float[1,1,1,1] x) => (float[1,1,1,1] y) <int64[2] s = {1, 1}> { y = Resize<axes = [0, 1]>(x,
      "", "", s) }
  - pattern: "*relax.nn.layer_norm*requires the input gamma to have as many dimensions*"
    operators: [LayerNormalization]
    why: It broadcasts no scale of a lower rank either.
    case: '(float[2] x) => (float[2] y) <float s = {1}> { y = LayerNormalization(x, s) }'
  - pattern: "*PermuteDims expects the number of input axes to equal the ndim*"
    operators: [Gemm]
    attributes: [transA=1, transB=1]
    opsets: 29-29
    why: It transposes only matrices, and these versions allow other ranks.
    case: >-
      <ir_version: 10, opset_import: ["" : 29]> g (float[1] x, float[1,1] w) => (float[1] y) { y =
      Gemm<transA = 1>(x, w) }
  - pattern: "*input channels [a-z_]* must divide group size*"
    operators: [ConvTranspose]
    open_extent: true
    why: It cannot divide a named extent.
    case: >-
      (float[1,N,1,1] x, float[2,1,1,1] w) => (float[1,2,1,1] y) { y = ConvTranspose<group = 2>(x,
      w) }
  - pattern: "*OptionalHasElement expects one input, but got 0*"
    operators: [OptionalHasElement]
    why: It has only the form with an operand.
    case: '() => (bool y) { y = OptionalHasElement() }'
  - pattern: "*object of type 'DataflowVar' has no len()*"
    operators: [Max, Mean, Min, Sum]
    open_extent: true
    why: These broadcast only shapes that are known when it converts.
    case: '(int64[1] s, float x) => (float[?] y) { t = ConstantOfShape(s) y = Sum(t, x) }'
  - pattern: "*Back optional access*"
    operators: [DequantizeLinear, QuantizeLinear]
    open_extent: true
    why: A scale along an axis needs the shape, which a broadcast of names has lost.
    case: >-
      (float[N] x, float[2] z) => (uint8[2] y) <float[2] s = {1, 1}> { t = Add(x, z) y =
      QuantizeLinear<axis = 0>(t, s) }
  - pattern: "*Cannot decide m??_value for type*bool*"
    operators: [ReduceMax, ReduceMin]
    types: [bool]
    why: These have no bools.
    case: '(bool[2] x) => (bool[1] y) { y = ReduceMax(x) }'
  - pattern: "*'Var' object cannot be interpreted as an integer*"
    operators: [LayerNormalization]
    open_extent: true
    why: It needs the extents of the scale as numbers.
    case: '(float[N,1] x) => (float[N,1] y) { y = LayerNormalization(x, x) }'
