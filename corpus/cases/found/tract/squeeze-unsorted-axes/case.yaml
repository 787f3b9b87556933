guards: the axes of Squeeze are not in order
grade: firm
backend: tract 0.23.9
symptom: load-error
evidence: onnxruntime and onnx.reference give the stored result
