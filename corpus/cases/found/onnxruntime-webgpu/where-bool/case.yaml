guards: Where chooses between bools
grade: firm
backend: ort-webgpu 1.32.0 (plugin 0.4.0 on a software driver)
symptom: run-error
evidence: onnx.reference gives the stored outputs
