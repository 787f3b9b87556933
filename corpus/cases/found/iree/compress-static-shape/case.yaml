guards: the result of Compress has a declared length
grade: firm
backend: iree 3.14.0
symptom: load-error
evidence: onnxruntime and onnx.reference give the stored result
