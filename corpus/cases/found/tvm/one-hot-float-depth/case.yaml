guards: the depth of OneHot is a float
grade: firm
backend: tvm 0.27.0.post1
symptom: load-error
evidence: onnxruntime and onnx.reference give the stored result
