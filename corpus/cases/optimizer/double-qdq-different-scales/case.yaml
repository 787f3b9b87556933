guards: two consecutive Q/DQ pairs with different scales; the coarser rounding is lost
grade: arguable
symptom: wrong-value
key_ops: [QuantizeLinear, DequantizeLinear]
culprit: DoubleQDQPairsRemover
fails_on: [1.20.1, 1.23.0, 1.24.2, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
report: https://github.com/microsoft/onnxruntime/issues/25259
