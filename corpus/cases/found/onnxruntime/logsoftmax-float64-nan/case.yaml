guards: a row of a float64 LogSoftmax has a NaN
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: onnx.reference gives the stored result
