guards: MaxUnpool omits its output shape by an empty name
grade: firm
backend: ort 1.32.0
symptom: run-error
evidence: onnx.reference gives the stored result
