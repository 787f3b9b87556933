# What tract lacks. docs/backends.md has the format. A `case` is a graph that meets its pattern.
types: [bool, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float16, float32, float64]
refusals:
  - pattern: "*Unimplemented(*"
    why: That is its stand-in for an operator that it lacks.
    case: '(float[2] x) => (float[?] y, int64[?] i) { y, i = Unique(x) }'
  - pattern: "*must be *const*"
    computed: [1, 2, 3, 4]
    why: It takes this operand only as a constant.
    case: '(int8[2] x, float s) => (float[2] y) { y = DequantizeLinear(x, s) }'
  - pattern: "*to be *const*"
    computed: [1, 2, 3, 4]
    why: The same, in other words.
    case: '(float[2] x, int64[1] axes) => (float[?,?] y) { y = Unsqueeze(x, axes) }'
  - pattern: "*expected axes as a constant*"
    computed: [1]
    why: The same.
    case: '(float[2] x, int64[1] axes) => (float[1] y) { y = ReduceSum(x, axes) }'
  - pattern: "*Expect constant input size*"
    operators: [BlackmanWindow, HammingWindow, HannWindow]
    computed: [0]
    why: The same, for a size.
    case: '(int64 size) => (float[?] y) { y = HannWindow(size) }'
  - pattern: "*Expect* concrete *"
    operators: [Conv, ConvInteger, ConvTranspose, QLinearConv]
    open_extent: true
    why: The same, for the extents of a kernel.
    case: '(float[1,1,4] x, float[1,1,N] w) => (float[1,1,?] y) { y = ConvTranspose(x, w) }'
  - pattern: "*shape input is variable*"
    operators: [Expand, Reshape, Tile]
    computed: [1]
    why: The same, for a shape.
    case: '(float[2] x, int64[1] shape) => (float[2] y) { y = Reshape(x, shape) }'
  - pattern: "*must be a known scalar*"
    operators: [DFT]
    computed: [1, 2]
    why: The same, for an axis.
    case: '(float[1,2,2] x, int64 axis) => (float[1,2,2] y) { y = DFT(x, "", axis) }'
  - pattern: "*Expected dim and value to be determined*"
    operators: [OneHot]
    computed: [1, 2]
    why: The same, for the depth and the values.
    case: '(int64[1] x, int64 depth, float[2] v) => (float[1,?] y) { y = OneHot(x, depth, v) }'
  - pattern: "*is typable only if * is a const*"
    operators: [Slice]
    computed: [3, 4]
    why: The same, for the axes and the steps.
    case: '(float[4] x, int64[1] s) => (float[?] y) <int64[1] z = {0}> { y = Slice(x, z, s, z, s) }'
  - pattern: "*Neither sizes nor scales makes sense*sizes: None*"
    operators: [Resize]
    computed: [1, 2, 3]
    why: The same, for the sizes and the scales.
    case: '(float[2] x, float[1] s) => (float[?] y) { y = Resize(x, "", s) }'
  - pattern: "*Compress can not be typed*"
    operators: [Compress]
    why: It cannot give the result a length.
    case: '(float[2] x, bool[2] c) => (float[?] y) { y = Compress(x, c) }'
  - pattern: "*Source node without a determined fact*"
    open_extent: true
    why: It asks for every extent of an input to have a number or a name.
    case: '(float[?] x) => (float[?] y) { y = Neg(x) }'
  - pattern: "*Impossible to unify*Sym(*"
    open_extent: true
    why: It takes a named extent as unequal to any number and any other name.
    case: '(float[1,N] x, float[1,1] w) => (float[1,1] y) { y = Gemm(x, w) }'
  - pattern: "*Undetermined symbol in expression*"
    operators: [Attention, AveragePool, DepthToSpace, GlobalLpPool, Hardmax, LpPool, MaxPool,
      Resize, SpaceToDepth]
    open_extent: true
    why: It needs this extent as a number.
    case: >-
      (float[1,N,2] x) => (float[1,N,2] y, int64[1,N,2] i) { y, i = MaxPool<kernel_shape = [1]>(x) }
  - pattern: "*Applying rule inputs[[]?].datum_type == F32*"
    operators: [QuantizeLinear, DequantizeLinear, QLinearMatMul, QLinearConv]
    why: It names the one type of scale that it has.
    case: '(int8[2] x) => (float16[2] y) <float16 s = {15360}> { y = DequantizeLinear(x, s) }'
  - pattern: "*U[0-9][0-9] is not a number*"
    types: [uint16, uint32, uint64]
    why: This kernel has no wide unsigned types.
    case: '(uint32[2] x) => (uint32[1] y) { y = ReduceSum(x) }'
  - pattern: "*Unknown DatumType*"
    why: It names a type that it lacks.
    case: '(float[2] x) => (float[2] y) { y = LayerNormalization<stash_type = 16>(x, x) }'
  - pattern: "*tensor is [IU]16, accessed as*"
    operators: [QuantizeLinear, DequantizeLinear]
    why: It has no zero points of 16 bits.
    case: >-
      (int16[2] x) => (float[2] y) <float s = {1}, int16 z = {0}> { y = DequantizeLinear(x, s, z) }
  - pattern: "*No super type for F32 and [IU][0-9]*"
    operators: [Gemm]
    types: [int32, int64, uint32, uint64]
    why: It scales only floats.
    case: '(int32[1,1] x) => (int32[1,1] y) { y = Gemm(x, x, x) }'
  - pattern: "*Gemm*rule inputs[[]0].rank == 2*"
    operators: [Gemm]
    why: It names the one rank that it has.
    case: >-
      <ir_version: 10, opset_import: ["" : 29]> g (float[1,1,1] x, float[1,1] w) => (float[1,1,1] y)
      { y = Gemm(x, w) }
  - pattern: "*Can't translate slice*"
    operators: [Slice]
    open_extent: true
    why: Before opset 10 it needs the extent as a number.
    case: >-
      <ir_version: 10, opset_import: ["" : 9]> g (float[N] x) => (float[1] y) { y = Slice<starts =
      [0], ends = [1], axes = [0]>(x) }
  - pattern: "*Output mismatch*broadcast((*"
    operators: [DequantizeLinear, Gemm, GroupNormalization, InstanceNormalization,
      LayerNormalization, MatMul, MatMulInteger, PRelu, QLinearMatMul, QuantizeLinear,
      RMSNormalization, RotaryEmbedding]
    open_extent: true
    why: It cannot take a named extent for a number in a broadcast.
    case: '(float[1,2] x, float[N] s) => (float[1,2] y) { y = RMSNormalization(x, s) }'
  - pattern: "*Bool is not a number*"
    operators: [Equal, EyeLike, Pad, ReduceMax, ReduceMin]
    why: This kernel has no bools.
    case: '(bool[2] x) => (bool[1] y) { y = ReduceMin(x) }'
  - pattern: "*Params are not const*"
    operators: [BatchNormalization]
    computed: [1, 2, 3, 4]
    why: It takes the statistics only as constants.
    case: '(float[1,2] x, float[2] s) => (float[1,2] y) { y = BatchNormalization(x, s, s, s, s) }'
  - pattern: "*expects a constant *"
    operators: [STFT]
    computed: [1, 2, 3]
    why: It takes this operand only as a constant.
    case: >-
      (float[1,2,1] x, int64 step) => (float[1,?,1,2] y) <float[1] w = {1}> { y = STFT(x, step, w) }
  - pattern: "*Unknown scatter reduction*"
    why: It names a reduction that it lacks.
    case: >-
      <ir_version: 10, opset_import: ["" : 29]> g (float[1] x) => (float[1] y) <int64[1] i = {0}> {
      y = ScatterElements<reduction = "mean">(x, i, x) }
  - pattern: "*square of symbols*"
    open_extent: true
    why: Its named extents cannot be multiplied by each other.
    case: '(float[N,1,N,1] x) => (float[?,?] y) { y = Flatten(x) }'
  - pattern: "*Reshaping [[]*Sym(*"
    operators: [Reshape]
    open_extent: true
    why: It cannot take a named extent for a number here either.
    case: '(float[N,1] x) => (float[1] y) <int64[1] s = {1}> { y = Reshape(x, s) }'
  - pattern: "*expected list of non-negative ints*"
    operators: [Pad]
    why: It has no pads that crop.
    case: >-
      <ir_version: 10, opset_import: ["" : 9]> g (float[2] x) => (float[1] y) { y = Pad<pads = [0,
      -1]>(x) }
  - pattern: "*Mask must be floating point*"
    operators: [Attention]
    why: It has no masks of bools.
    case: '(float[1,1,2,2] x, bool[2,2] m) => (float[1,1,2,2] y) { y = Attention(x, x, x, m) }'
  - pattern: "*rule outputs[[]0].datum_type == inputs[[]0].datum_type == inputs[[]1].datum_type*"
    operators: [BatchNormalization]
    types: [float16, float64]
    why: It has one type for the data and the statistics.
    case: >-
      (float[1,1] x) => (float[1,1] y) <double[1] s = {1}> { y = BatchNormalization(x, s, s, s, s) }
  - pattern: "*Wrong number of outputs. Op says 1*"
    operators: [BatchNormalization]
    attributes: [training_mode=1]
    why: It has no training.
    case: >-
      (float[2,1] x) => (float[2,1] y, float[1] m, float[1] v) <float[1] s = {1}> { y, m, v =
      BatchNormalization<training_mode = 1>(x, s, s, s, s) }
  - pattern: "*Element wise eval in-place not defined*"
    operators: [IsInf, IsNaN]
    types: [float64]
    why: These have no float64.
    case: '(double[1] x) => (bool[1] y) { y = IsNaN(x) }'
  - pattern: "*STFT*rule inputs[[]?].datum_type == I64*"
    operators: [STFT]
    types: [int32]
    why: It names the one type of length that it has.
    case: '(float[1,2,1] x) => (float[1,2,1,2] y) <int32 n = {1}> { y = STFT(x, n, "", n) }'
  - pattern: "*Topk*Wrong input number. Rules expect 2, node has 1*"
    operators: [TopK]
    opsets: 7-9
    why: It has only the versions in which k is an operand.
    case: >-
      <ir_version: 10, opset_import: ["" : 9]> g (float[2] x) => (float[1] y, int64[1] i) { y, i =
      TopK<k = 1>(x) }
  - pattern: "*(Squeeze): expected attribute 'axes'*"
    operators: [Squeeze]
    opsets: 7-12
    why: In these versions it wants the axes spelled out.
    case: '<ir_version: 10, opset_import: ["" : 11]> g (float[1] x) => (float y) { y = Squeeze(x) }'
  - pattern: "*squeeze an axis which dimension is not one*Sym(*"
    operators: [Squeeze]
    open_extent: true
    why: It cannot take a named extent for 1.
    case: '(float[N] x) => (float y) <int64[1] a = {0}> { y = Squeeze(x, a) }'
  - pattern: "*Only constant input shape are supported*"
    operators: [Multinomial]
    open_extent: true
    why: It needs the extents as numbers.
    case: '(float[N,2] x) => (int32[N,1] y) { y = Multinomial(x) }'
  - pattern: "*Can not compute output shape. inputs are *Sym(*"
    operators: [Resize]
    open_extent: true
    why: It cannot scale a named extent by a fraction.
    case: >-
      <ir_version: 10, opset_import: ["" : 11]> g (float[N] x) => (float[?] y) <float[0] r = {},
      float[1] s = {2.5}> { y = Resize(x, r, s) }
  - pattern: "*No super type for Bool and F*"
    operators: [Attention]
    attributes: [is_causal=1]
    why: It has no masks of bools beside a causal one either.
    case: >-
      (float[1,1,2,2] x, bool[2,2] m) => (float[1,1,2,2] y) { y = Attention<is_causal = 1>(x, x, x,
      m) }
  - pattern: "*shape input is variable*"
    operators: [ConstantOfShape]
    computed: [0]
    why: It takes this shape only as a constant.
    case: '(int64[1] s) => (float[?] y) { y = ConstantOfShape(s) }'
  - pattern: "*Reshape volume mismatch: input *Sym(*"
    operators: [Reshape]
    open_extent: true
    why: It cannot take a length that the data gives for a number.
    case: >-
      (float[1,7] x) => (int64[1,14] y) <int64[2] s = {1, 14}> { t = NonZero(x) y = Reshape(t, s) }
  - pattern: "*Norm*Output mismatch*expected *1,*F* got *"
    operators: [LayerNormalization, RMSNormalization]
    open_extent: true
    why: It cannot take a named extent of a scale for 1.
    case: '(float[1,1] x, float[N] s) => (float[1,1] y) { y = RMSNormalization(x, s) }'
  - pattern: "* should be equal to *(*)/*"
    operators: [GroupNormalization, RotaryEmbedding]
    open_extent: true
    why: It cannot divide a named extent.
    case: >-
      (float[1,N] x) => (float[1,N] y) <float[2] s = {1, 1}> { y = GroupNormalization<num_groups =
      2>(x, s, s) }
  - pattern: "*Incompatible reshape for shape*Sym(*"
    operators: [RotaryEmbedding]
    open_extent: true
    why: The same, in other words.
    case: >-
      (float[1,1,2,4] x, float[N,M] c) => (float[1,1,2,4] y) <float[1,2] s = {0, 0}, int64[1,2] p =
      {0, 0}> { y = RotaryEmbedding<interleaved = 1>(x, c, s, p) }
  - pattern: "*Inconsistent concat*"
    operators: [Attention, Concat, RotaryEmbedding]
    open_extent: true
    why: It joins only extents that are the same name or the same number.
    case: >-
      (int64[1] x) => (int64[2,0] y) <int64[1,0] c = {}> { t = NonZero(x) y = Concat<axis = 0>(t, c)
      }
  - pattern: "*Fft operators expect inner (last) dimension*"
    operators: [DFT, STFT]
    open_extent: true
    why: It needs a number to tell real from complex.
    case: >-
      (float[1,2,N] x) => (float[1,2,1,2] y) <int64 n = {1}, float[1] w = {1}> { y = STFT(x, n, w) }
  - pattern: "*If*`inputs[[]0].shape.volume() == 1.to_dim()`*Sym(*"
    operators: [If]
    open_extent: true
    why: It cannot take a named extent of the condition for 1.
    case: >-
      (bool[N] c, float[1] x) => (float[1] y) { y = If<then_branch = a () => (float[1] t) { t =
      Neg(x) }, else_branch = b () => (float[1] e) { e = Abs(x) }>(c) }
  - pattern: "*`self.then_body.output_fact(i)*== self.else_body.output_fact(i)*"
    operators: [If]
    why: It asks for one shape from both branches.
    case: >-
      (float x) => (float y) <bool c = {0}, float[1] v = {0}> { y = If<then_branch = a () =>
      (float[] t) { t = Identity(v) }, else_branch = b () => (float[] e) { e = Identity(x) }>(c) }
  - pattern: "*Attention*Wrong number of outputs. Op says 3, node says 4*"
    operators: [Attention]
    why: It lacks the fourth output.
    case: '(float[1,1,1,1] x) => (float[1,1,1,1] y) { a, k, v, y = Attention(x, x, x) }'
  - pattern: "*Scan*Impossible to unify*"
    operators: [Scan]
    opsets: 7-8
    why: It has only the later versions, which have no batch axis.
    case: >-
      <ir_version: 10, opset_import: ["" : 8]> g (float[1,1,1] x) => (float[1,1,1] y) { y =
      Scan<num_scan_inputs = 1, body = b (float[1] t) => (float[1] u) { u = Identity(t) }>("", x) }
  - pattern: "*BatchNorm*Wrong number of outputs. Op says 1*"
    operators: [BatchNormalization]
    opsets: 7-13
    why: It has no training, which in these versions the outputs ask for.
    case: >-
      <ir_version: 10, opset_import: ["" : 9]> g (float[2,1] x) => (float[2,1] y) <float[1] s = {1}>
      { y, m, v, a, b = BatchNormalization(x, s, s, s, s) }
  - pattern: "*Invalid axis geometry for SAME padding*"
    operators: [ConvTranspose]
    attributes: [auto_pad=SAME_UPPER, auto_pad=SAME_LOWER]
    why: It asks for a kernel that is longer than the stride.
    case: >-
      (float[1,1,2] x, float[1,1,1] w) => (float[1,1,4] y) { y = ConvTranspose<strides = [2],
      auto_pad = "SAME_UPPER">(x, w) }
  - pattern: "*`q_shape[[]0] == k_shape[[]0] &&*"
    operators: [Attention]
    open_extent: true
    why: It cannot take a named batch for a number.
    case: '(float[N,1,1,1] x, float[2,1,1,1] k) => (float[2,1,1,1] y) { y = Attention(x, k, k) }'
  - pattern: "*Attention*Wrong number of outputs. Op says 1, node says 2*"
    operators: [Attention]
    why: It lacks the fourth output without the two before it too.
    case: '(float[1,1,1,1] x) => (float[1,1,1,1] y) { a, "", "", y = Attention(x, x, x) }'
  - pattern: "*STFT*tensor is F16, accessed as F32*"
    operators: [STFT]
    types: [float16]
    why: It has no float16.
    case: >-
      (float16[1,1,1] x) => (float16[1,1,1,2] y) <int64 n = {1}, float16[1] w = {0}> { y = STFT(x,
      n, w) }
  - pattern: "*MatMul*`a_rank > 1 || b_rank > 1`*"
    operators: [MatMul]
    why: It asks for one operand that is more than a vector.
    case: '(float[2] x) => (float y) { y = MatMul(x, x) }'
  - pattern: "*If*Identity*rule inputs[[]0].shape == outputs[[]0].shape*Unifying shapes*"
    operators: [If]
    why: It asks for one shape from both branches, and finds that out in the last node of one.
    case: >-
      (bool c) => (float[?] y) <float[1] u = {0}, float[2] v = {0, 0}> { y = If<then_branch = a ()
      => (float[?] t) { t = Identity(u) }, else_branch = b () => (float[?] e) { e = Identity(v)
      }>(c) }
  - pattern: "*Scan*Scan receives * inputs, mappings expects*"
    operators: [Scan]
    opsets: 7-8
    why: It has only the later versions, which take no lengths of sequences.
    case: >-
      <ir_version: 10, opset_import: ["" : 8]> g (float[1,1,1] x) => (float[1,1] y) <int64[1] n =
      {1}, float[1,1] s = {0}> { y = Scan<num_scan_inputs = 1, body = b (float[1] h, float[1] t) =>
      (float[1] u) { u = Identity(h) }>(n, s, x) }
  - pattern: "*Prelu*Output mismatch*expected *1,* got *"
    operators: [PRelu]
    open_extent: true
    why: It cannot take a named extent of a slope for 1.
    case: '(float[1,1] x, float[1,N] s) => (float[1,1] y) { y = PRelu(x, s) }'
  - pattern: "*Random*tensor is F16, accessed as F32*"
    operators: [RandomNormal]
    types: [float16]
    why: It draws no normal values of float16.
    case: '() => (float16[1] y) { y = RandomNormal<shape = [1], dtype = 10>() }'
  - pattern: "*Add*Can not broadcast * against *"
    operators: [Attention]
    attributes: [is_causal=1]
    opsets: 24-29
    why: It does not pad a mask that is shorter than the keys, as these versions allow.
    case: >-
      <ir_version: 10, opset_import: ["" : 24]> g (float[1,1,3,1] x, float[3,2] m) =>
      (float[1,1,3,1] y) { y = Attention<is_causal = 1>(x, x, x, m) }
  - pattern: "*Topk*Output mismatch*got *k,*"
    operators: [TopK]
    computed: [1]
    why: It names the length that a fed k gives, and cannot take that for a number.
    case: >-
      (int64[1] k) => (float[1,1,1,1] y) <float[1,1,1,1] c = {0}> { t, i = TopK<axis = 1>(c, k) y =
      ConvTranspose(t, c) }
wrappers:
  - '^TractError in \w+: '
  - '(Failed analyse for|Translating|Building|Evaluating|declutter|codegen)( node)?( #\d+ "[^"]*")? '
  - ' ToTypedTranslator|Caused by:|Infering facts|running pass \w+|in output_facts invocation for .*'
  - '(?m)^ +\d+: '
