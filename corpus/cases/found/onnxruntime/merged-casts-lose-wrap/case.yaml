guards: a float beyond int32 is cast to int64 and then to int32
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: onnx.reference gives the stored result
