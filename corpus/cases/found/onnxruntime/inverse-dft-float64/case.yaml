guards: an inverse DFT of float64 has a length that is no power of two
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: onnx.reference gives the stored result
