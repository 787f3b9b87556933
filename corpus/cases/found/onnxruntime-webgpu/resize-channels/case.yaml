guards: Resize interpolates along the channels
grade: firm
backend: ort-webgpu 1.32.0 (plugin 0.4.0 on a software driver)
symptom: wrong-value
evidence: the CPU provider and onnx.reference give the stored outputs
