guards: the scale of LayerNormalization differs from row to row
grade: firm
backend: ort-webgpu 1.32.0 (plugin 0.4.0 on a software driver)
symptom: run-error
evidence: the CPU provider and onnx.reference give the stored outputs
