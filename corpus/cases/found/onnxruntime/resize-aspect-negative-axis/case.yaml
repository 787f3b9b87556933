guards: Resize keeps the aspect ratio along a negative axis
grade: firm
backend: ort 1.32.0
symptom: wrong-shape
evidence: onnx.reference gives the stored result
