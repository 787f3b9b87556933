guards: the InvStdDev of LayerNormalization is read
grade: firm
backend: tvm 0.27.0.post1
symptom: load-error
evidence: onnx.reference gives the stored result
