guards: GRU runs in reverse
grade: firm
backend: tract 0.23.9
symptom: wrong-value
evidence: onnx.reference gives the stored result
