guards: Unique has no axis, an input of rank 2, and all its outputs
grade: firm
backend: tvm 0.27.0.post1
symptom: run-error
evidence: onnxruntime and onnx.reference give the stored result
