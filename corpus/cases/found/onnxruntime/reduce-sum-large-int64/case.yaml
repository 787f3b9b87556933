guards: ReduceSum has an int64 beyond 2^53
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: onnx.reference gives the stored result
