guards: a MaxPool of stride 1 pads only the end
grade: firm
backend: python:module=onnx.reference 1.22.0
symptom: wrong-shape
evidence: onnxruntime gives the stored result
