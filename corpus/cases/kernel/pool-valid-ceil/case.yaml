guards: pooling with auto_pad=VALID, ceil_mode=1 and a stride that leaves a remainder
grade: arguable
symptom: wrong-shape
key_ops: [MaxPool]
fails_on: [1.20.1, 1.23.0, 1.24.2, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
why: ONNX shape inference sides with ORT against the spec formula, so the output extent is declared symbolic
report: https://github.com/microsoft/onnxruntime/issues/10083
