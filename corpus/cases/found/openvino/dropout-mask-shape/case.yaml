guards: the mask of Dropout is an output
grade: firm
backend: openvino 2026.5.1
symptom: wrong-shape
evidence: onnxruntime gives the stored result
