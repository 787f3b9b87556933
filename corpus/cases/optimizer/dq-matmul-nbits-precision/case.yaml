guards: block-quantised int4 constant weight -> DQ(axis=0) -> MatMul with float activations
grade: arguable
symptom: wrong-value
key_ops: [DequantizeLinear, MatMul]
culprit: QDQSelectorActionTransformer
fails_on: [1.20.1, 1.23.0, 1.24.2, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
report: https://github.com/onnxsim/onnxsim/issues/749
