guards: a BitCast of float16 lies between two nodes that run in float32
grade: firm
backend: ort 1.32.0
symptom: load-error
evidence: onnx.reference gives the stored result
