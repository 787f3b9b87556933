guards: LpNormalization has a row of zeros
grade: firm
backend: iree 3.14.0
symptom: wrong-value
evidence: onnxruntime and onnx.reference give the stored result
