guards: a grouped ConvTranspose has a bias
grade: firm
backend: python:module=onnx.reference 1.22.0
symptom: wrong-value
evidence: onnxruntime gives the stored result
