guards: a Conv over one axis is padded at its end only
grade: firm
backend: ort-webgpu 1.32.0 (plugin 0.4.0 on a software driver)
symptom: wrong-value
evidence: the CPU provider and onnx.reference give the stored outputs
