guards: float32 row whose mean is about 1e4 times its spread
grade: arguable
symptom: wrong-value
key_ops: [LayerNormalization]
fails_on: [1.20.1, 1.23.0, 1.24.2, 1.25.1, 1.26.0]
passes_on: [1.31.1]
why: an accuracy failure, but the formula in the spec is well conditioned on this input; upstream fixed it
report: https://github.com/microsoft/onnxruntime/issues/28463
