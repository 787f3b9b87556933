guards: a MatMul of uint64 has a depth of 0
grade: firm
backend: ort 1.32.0
symptom: run-error
evidence: onnx.reference gives the stored result
