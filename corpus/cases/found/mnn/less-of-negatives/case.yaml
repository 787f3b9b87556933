guards: both operands of Less are negative
grade: firm
backend: mnn 3.6.1
symptom: wrong-value
evidence: onnxruntime and onnx.reference give the stored result
