# What OpenCV lacks. docs/backends.md has the format. A `case` is a graph that meets its pattern.
types: [bool, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float16, float32, float64]
# Its activations and losses take float64, and compute in float32.
narrowed: [float64]
refusals:
  - pattern: "*== CV_[0-9]*'*where*' is * (CV_*"
    why: A layer lists the types that it has, and names the one that it was given.
    case: '(int16[2] x) => (int16[2] y) { y = Neg(x) }'
  - pattern: "*(-215:Assertion failed) *type*== CV_32F*"
    types: [bool, float16, float64, int8, int16, int32, int64, uint8, uint16, uint32, uint64]
    why: The same, as an assertion.
    case: '(int32[2] x) => (uint8[2] y) <int32 s = {1}> { y = QuantizeLinear(x, s) }'
  - pattern: "*inputs[[]i].dims == 4*"
    operators: [LRN]
    why: It has only images.
    case: '(float[1,2,2] x) => (float[1,2,2] y) { y = LRN<size = 3>(x) }'
  - pattern: "*input dimension >= 3 is required*"
    operators: [GroupNormalization, InstanceNormalization]
    why: It names the least rank that it takes.
    case: >-
      (float[1,2] x, float[2] s) => (float[1,2] y) { y = GroupNormalization<num_groups = 1>(x, s, s)
      }
  - pattern: "*isScalarShift ||*"
    operators: [BitShift]
    why: It broadcasts only a scalar.
    case: '(uint8 x, uint8[2] s) => (uint8[2] y) { y = BitShift<direction = "LEFT">(x, s) }'
  - pattern: "*only*inputs supported*"
    operators: [MaxPool]
    why: It names the rank that it has.
    case: >-
      (float[1,1,2] x) => (float[1,1,2] y, int64[1,1,2] i) { y, i = MaxPool<kernel_shape = [1]>(x) }
  - pattern: "*attribute_proto.ints_size() == [12] ||*"
    why: It has at most three spatial axes.
    case: >-
      (float[1,1,1,1,1,1] x) => (float[1,1,1,1,1,1] y) { y = MaxPool<kernel_shape = [1, 1, 1, 1]>(x)
      }
  - pattern: "*kernel_shape.size() == 2*"
    operators: [MaxUnpool]
    why: It has only images.
    case: >-
      (float[1,1,1] x) => (float[1,1,1] y) <int64[1,1,1] i = {0}> { y = MaxUnpool<kernel_shape =
      [1]>(x, i) }
  - pattern: "*Unknown reduction*"
    why: It names a reduction that it lacks.
    case: >-
      <ir_version: 10, opset_import: ["" : 29]> g (float[1] x) => (float[1] y) <int64[1] i = {0}> {
      y = ScatterElements<reduction = "mean">(x, i, x) }
  - pattern: "*dims <= PAD_MAX_DIMS*"
    operators: [CenterCropPad, Pad]
    why: It has a highest rank.
    case: >-
      (float[1,1,1,1,1,1] x) => (float[1,1,1,1,1,1] y) <int64[2] p = {0, 0}, int64[1] a = {0}> { y =
      Pad(x, p, "", a) }
  - pattern: "*inpShape.size() <= isGlobalPooling.size()*"
    why: The same, for a global pool.
    case: '(float[1,1,1,1,1,1] x) => (float[1,1,1,1,1,1] y) { y = GlobalAveragePool(x) }'
  - pattern: "*x.size() == 4 || x.size() == 5*"
    operators: [GridSample]
    why: It lists the ranks that it has.
    case: '(float[1,1,1] x) => (float[1,1,1] y) { y = GridSample(x, x) }'
  - pattern: "*C can only be 0d*"
    operators: [Gemm]
    why: The same. To say it of a Gemm that its own fusion made is a bug.
    case: >-
      <ir_version: 10, opset_import: ["" : 29]> g (float[1,1,1] x) => (float[1,1,1] y) <float[1,1] w
      = {1}, float[1,1,1] c = {1}> { y = Gemm(x, w, c) }
  - pattern: "*ROI must have 4 values*"
    operators: [Resize]
    why: It crops only images.
    case: >-
      (float[2] x) => (float[2] y) <float[2] r = {0, 1}, float[1] s = {1}> { y = Resize<mode =
      "linear", coordinate_transformation_mode = "tf_crop_and_resize">(x, r, s) }
  - pattern: "*input.size[[]0] == 1*"
    operators: [MaxUnpool]
    why: It has only a batch of one.
    case: >-
      (float[2,1,1,1] x) => (float[2,1,1,1] y) <int64[2,1,1,1] i = {0, 1}> { y =
      MaxUnpool<kernel_shape = [1, 1]>(x, i) }
  - pattern: "*activations.size() == 3*"
    operators: [LSTM]
    why: It has one set of activations for both directions.
    case: >-
      (float[1,1,1] x, float[2,4,1] w) => (float[1,2,1,1] y) { y = LSTM<hidden_size = 1, direction =
      "bidirectional", activations = ["Tanh", "Tanh", "Tanh", "Tanh", "Tanh", "Tanh"]>(x, w, w) }
  - pattern: "*out of OpenCV 32S range*"
    why: It names the width of its attributes.
    case: '(float[1] x) => (int64[1] y) { y = Shape<end = 9223372036854775807>(x) }'
  - pattern: "*supports only*"
    operators: [LRN]
    why: It names the forms that it has.
    case: '(float[1,1,2,2] x) => (float[1,1,2,2] y) { y = LRN<size = 4>(x) }'
  - pattern: "*ONNX/Resize: sizes must *N*C*W*"
    operators: [Resize]
    why: It lists the ranks that it resizes.
    case: >-
      (float[1,1] x) => (float[1,2] y) <int64[2] s = {1, 2}> { y = Resize<mode = "linear">(x, "",
      "", s) }
  - pattern: "*scales.*() == 4*"
    operators: [Upsample]
    why: It has only images.
    case: >-
      <ir_version: 10, opset_import: ["" : 9]> g (float[1] x) => (float[2] y) <float[1] s = {2}> { y
      = Upsample<mode = "nearest">(x, s) }
  - pattern: "*score_threshold >= 0*"
    operators: [NonMaxSuppression]
    why: It names the least threshold that it takes.
    case: >-
      (float[1,1,4] x, float[1,1,1] s) => (int64[?,3] y) <int64 n = {1}, float z = {0}, float t =
      {-1}> { y = NonMaxSuppression(x, s, n, z, t) }
  - pattern: "*LayerNorm2: * mismatch*_shape*"
    operators: [LayerNormalization]
    why: It broadcasts neither the scale nor the bias.
    case: '(float[2] x, float b) => (float[2] y) { y = LayerNormalization(x, x, b) }'
  - pattern: "*LayerNorm2: weight rank mismatch*"
    operators: [LayerNormalization]
    why: The same, for a scale of a lower rank.
    case: '(float[2] x, float s) => (float[2] y) { y = LayerNormalization(x, s) }'
  - pattern: "*RMSNorm: scale shape should match normalized shape*"
    operators: [RMSNormalization]
    why: The same.
    case: '(float[2] x, float[1] s) => (float[2] y) { y = RMSNormalization(x, s) }'
