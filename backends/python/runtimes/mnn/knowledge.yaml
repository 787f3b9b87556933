# What MNN lacks. docs/backends.md has the format. A `case` is a graph that meets its pattern.
# A tensor of 8 bits is its own quantized form, and the other types become these when it converts.
types: [bool, int32, int64, float32]
narrowed: [int64]
refusals:
  - pattern: "*Can't compute size for 21,*"
    operators: [Dropout]
    why: It converts Dropout, which is its operator 21, and has nothing to run it with.
    case: '(float[2] x) => (float[2] y, bool[2] mask) { y, mask = Dropout(x) }'
  - pattern: "*interp's shape should be length two*"
    operators: [Resize]
    why: It resizes only the last two axes of an image.
    case: >-
      (float[1,1] x) => (float[2,1] y) <int64[1] s = {2}> { y = Resize<axes = [0]>(x, "", "", s) }
  - pattern: "*Don't support type [[]{operator}]*"
    operators: [Dropout]
    why: It names the operator that it has no kernel for.
    case: '(float[2] x, float r) => (float[2] y) { y = Dropout(x, r) }'
  - pattern: "*Unary Op can not execute*"
    operators: [ReduceL2, ReduceLogSum, ReduceLogSumExp]
    types: [int32, int64]
    why: It has logarithms and roots only of floats.
    case: '(int32[2] x) => (int32[1] y) { y = ReduceLogSum(x) }'
wrappers:
  - '^RuntimeError in \w+: '
  - '(?m)^(Don''t has bizCode|Start to|inputTensors|outputTensors|Converted |The device supports|.*ONNX Model (ir|opset) version).*\n'
  - '(?m)^\[[\d:]+\] :\d+: '
  - ' for \S+(?=\ncode=)|no output was computed'
  - ':/\S*/model\.onnx'
