guards: an input has two extents without a name, which differ
grade: firm
backend: tvm 0.27.0.post1
symptom: run-error
evidence: onnxruntime and onnx.reference give the stored result
