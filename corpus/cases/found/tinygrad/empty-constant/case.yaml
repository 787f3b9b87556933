guards: a Constant has no elements
grade: firm
backend: tinygrad 0.14.0
symptom: load-error
evidence: onnxruntime and onnx.reference give the stored result
