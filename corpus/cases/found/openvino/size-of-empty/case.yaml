guards: Size is taken of an empty constant
grade: firm
backend: openvino 2026.5.1
symptom: wrong-value
evidence: onnxruntime gives the stored result
