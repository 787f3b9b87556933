guards: NonZero of a rank-0 tensor
grade: arguable
symptom: wrong-shape
key_ops: [NonZero]
fails_on: [1.20.1, 1.23.0, 1.24.2, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
why: the text's shape for a scalar is unclear
report: https://github.com/microsoft/onnxruntime/pull/32360
