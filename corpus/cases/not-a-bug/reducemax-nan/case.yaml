guards: ReduceMax input holding NaN
grade: arguable
key_ops: [ReduceMax]
fails_on: []
passes_on: [1.20.1, 1.23.0, 1.24.2, 1.25.1, 1.26.0, 1.31.1]
why: the spec does not say whether NaN propagates
report: https://github.com/microsoft/onnxruntime/issues/10514
