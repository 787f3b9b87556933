guards: Attention also gives its cache
grade: firm
backend: openvino 2026.5.1
symptom: wrong-value
evidence: onnxruntime gives the stored result
