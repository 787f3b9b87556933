guards: the least float8e8m0 is cast to bool
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: onnx.reference gives the stored result
