guards: AveragePool has dilations and pads by SAME_UPPER
grade: firm
backend: ort 1.32.0
symptom: wrong-shape
evidence: onnx.reference gives the stored result
