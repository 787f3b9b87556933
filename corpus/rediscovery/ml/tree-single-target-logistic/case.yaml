guards: one target and post_transform LOGISTIC
grade: firm
symptom: wrong-value
key_ops: [TreeEnsemble]
fails_on: [1.23.0, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
declines_on: [1.20.1]
report: https://github.com/microsoft/onnxruntime/issues/26596
relation: the reported bug
