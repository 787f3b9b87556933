guards: a scalar is expanded to an empty shape
grade: firm
backend: openvino 2026.5.1
symptom: wrong-shape
evidence: onnxruntime gives the stored result
