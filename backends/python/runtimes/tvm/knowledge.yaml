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
    why: It takes this operand only as a constant.
    case: '(int64[1] x, int64 depth, float[2] v) => (float[1,?] y) { y = OneHot(x, depth, v) }'
  - pattern: "*must be a constant*"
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
    why: It needs a rank or an extent when it compiles.
    case: '(float[2] x, int64[N] axes) => (float[?,?] y) { y = Unsqueeze(x, axes) }'
  - pattern: "*only statically known*"
    why: The same, in other words.
    case: '(float[N] x) => (float y) <int64[1] axes = {0}> { y = Squeeze(x, axes) }'
  - pattern: "*Cannot broadcast symbolic dimension*"
    why: The same, for the extents of a broadcast.
    case: '(float[N] x, float[M] z) => (float[?] y) { y = Max(x, z) }'
  - pattern: "*no value in Constant*"
    why: It lacks value_float and the other short forms.
    case: '(float x) => (float y) { c = Constant<value_float = 1.0>() y = Add(x, c) }'
  - pattern: "*Reshape requires the input new shape to be Shape*"
    why: It takes a shape only as a constant, or straight from Shape.
    case: '(float[2] x, int64[1] s) => (float[2] y) { y = Reshape(x, s) }'
  - pattern: "*requires the input indices to have int64*"
    why: It names the one type of index that it has.
    case: >-
      <ir_version: 10, opset_import: ["" : 29]> g (float[2] x) => (float y) <int32[1] i = {0}> { y =
      GatherND(x, i) }
  - pattern: "*Missing outputs during conversion*"
    why: It lacks an optional output.
    case: >-
      (float[1,1,2] x) => (float[1,1,2] y, int64[1,1,2] i) { y, i = MaxPool<kernel_shape = [1]>(x) }
  - pattern: "*CodeGenVM cannot emit this Relax operator directly*"
    why: No rule lowers the operator, as where a broadcast depends on a named extent.
    case: '(float[N] x, float[2] z) => (float[2] y) { y = Add(x, z) }'
  - pattern: "*Expect value to be constant*"
    why: It needs this extent as a number.
    case: '(float[M,N] x) => (float[M,N] y) <float s = {0.5}> { y = PRelu(x, s) }'
  - pattern: "*Unsupported input datatype*"
    why: It names a type that it lacks.
    case: '(int32[2] x) => (uint8[2] y) <int32 s = {1}> { y = QuantizeLinear(x, s) }'
  - pattern: "*must have the same datatype*R.power(*"
    operators: [Pow]
    why: It has no exponent of another type. To say it of operands that it made itself is a bug.
    case: '(float[2] x) => (float[2] y) <int32 e = {2}> { y = Pow(x, e) }'
  - pattern: "*cannot handle ShapeExpr inputs*"
    why: Only some of its operators take what is computed from a shape.
    case: '(float[2] x) => (int64[1] y) { s = Shape(x) y = Neg(s) }'
