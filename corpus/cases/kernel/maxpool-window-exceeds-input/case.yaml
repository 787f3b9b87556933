guards: pooling window larger than the padded input by less than the stride, so the output extent is 0
grade: arguable
symptom: wrong-shape
key_ops: [MaxPool]
fails_on: [1.23.0, 1.24.2, 1.25.1, 1.26.0, 1.31.1]
passes_on: [1.20.1]
why: ONNX shape inference sides with ORT against the spec formula, so the output extent is declared symbolic
report: https://github.com/microsoft/onnxruntime/issues/25234
