guards: a backward Slice from the first element has an end that is clamped
grade: firm
backend: ort-webgpu 1.32.0 (plugin 0.4.0 on a software driver)
symptom: wrong-value
evidence: the CPU provider and onnx.reference give the stored outputs
