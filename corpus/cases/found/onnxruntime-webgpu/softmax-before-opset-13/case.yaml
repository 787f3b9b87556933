guards: before opset 13, Softmax joins an even axis with a last one of 1
grade: firm
backend: ort-webgpu 1.32.0 (plugin 0.4.0 on a software driver)
symptom: run-error
evidence: the CPU provider gives the stored outputs
