guards: a Conv omits its bias by an empty name
grade: firm
backend: ort-webgpu 1.32.0 (plugin 0.4.0 on a software driver)
symptom: crash
evidence: the CPU provider and onnx.reference give the stored outputs
