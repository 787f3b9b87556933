guards: Softmax of rank 3 is in an opset in which it flattens
grade: firm
backend: python:module=onnx.reference 1.22.0
symptom: wrong-value
evidence: onnxruntime gives the stored result
