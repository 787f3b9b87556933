guards: the mask of Dropout is an output
grade: firm
backend: tvm 0.27.0.post1
symptom: wrong-type
evidence: onnxruntime and onnx.reference give the stored result
