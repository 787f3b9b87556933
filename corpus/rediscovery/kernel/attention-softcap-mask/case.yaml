guards: softcap together with a mask of -inf
grade: firm
symptom: wrong-value
key_ops: [Attention]
fails_on: [1.23.0, 1.25.1, 1.26.0]
passes_on: [1.31.1]
declines_on: [1.20.1]
report: https://github.com/microsoft/onnxruntime/pull/28379
relation: the reported bug
