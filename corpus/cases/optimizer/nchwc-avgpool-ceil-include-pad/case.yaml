guards: opset-19 AveragePool with ceil_mode=1 and count_include_pad=1, last window overhanging the padding, channels
  a multiple of the NCHWc block (16 here)
grade: arguable
symptom: wrong-value
key_ops: [AveragePool]
culprit: NchwcTransformer
fails_on: [1.20.1, 1.25.1, 1.26.0]
passes_on: [1.23.0, 1.24.2, 1.31.1]
why: the text does not say whether an overhang counts in the divisor
report: https://github.com/microsoft/onnxruntime/pull/29629
