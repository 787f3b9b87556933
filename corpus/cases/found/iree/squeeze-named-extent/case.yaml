guards: Squeeze removes an axis that has a name, and a length of 1
grade: firm
backend: iree 3.14.0
symptom: load-error
evidence: onnxruntime and onnx.reference give the stored result
