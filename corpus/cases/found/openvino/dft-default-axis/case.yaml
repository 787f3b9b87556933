guards: DFT of rank 4 has the default axis of opset 20
grade: firm
backend: openvino 2026.5.1
symptom: wrong-value
evidence: onnxruntime gives the stored result
