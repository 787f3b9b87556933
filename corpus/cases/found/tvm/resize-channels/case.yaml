guards: Resize scales the second axis
grade: firm
backend: tvm 0.27.0.post1
symptom: wrong-shape
evidence: onnxruntime and onnx.reference give the stored result
