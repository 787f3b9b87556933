guards: the input of a GRU is NaN
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: onnx.reference gives the stored result
