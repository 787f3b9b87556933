guards: ScatterND reduction=add with many duplicate indices and >= 2 intra-op threads; intermittent
grade: flaky
symptom: wrong-value
key_ops: [ScatterND]
fails_on: [1.20.1, 1.23.0, 1.24.2, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
why: needs two intra-op threads, and fails in some runs only
report: https://github.com/microsoft/onnxruntime/issues/23396
