guards: DQ, DQ -> Add -> Q where the sum lies exactly on a rounding tie and the output zero point is odd
grade: arguable
symptom: wrong-value
key_ops: [DequantizeLinear, Add, QuantizeLinear]
culprit: QDQSelectorActionTransformer
fails_on: [1.20.1, 1.23.0, 1.24.2, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
report: https://github.com/microsoft/onnxruntime/issues/32132
