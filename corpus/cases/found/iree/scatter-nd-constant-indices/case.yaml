guards: the indices of ScatterND are a Constant
grade: firm
backend: iree 3.14.0
symptom: load-error
evidence: onnxruntime and onnx.reference give the stored result
