guards: RoiAlign mode=max with sample points between pixels
grade: arguable
symptom: wrong-value
key_ops: [RoiAlign]
fails_on: [1.20.1, 1.23.0, 1.24.2, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
why: the Python reference gives the same value as ORT
report: https://github.com/microsoft/onnxruntime/issues/6146
