guards: a coordinate of GridSample is near the largest float
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: onnx.reference gives the stored result
