guards: Range has a step of 0.5
grade: firm
backend: tract 0.23.9
symptom: crash
evidence: onnxruntime and onnx.reference give the stored result
