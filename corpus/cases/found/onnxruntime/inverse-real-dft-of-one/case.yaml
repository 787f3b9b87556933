guards: an inverse one-sided DFT has a length of 1
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: onnx.reference gives the stored result
