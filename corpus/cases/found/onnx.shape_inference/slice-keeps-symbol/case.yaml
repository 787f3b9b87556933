guards: a Slice of opset 10 cuts a symbolic extent
grade: firm
backend: python:module=onnx.shape_inference 1.24.0
symptom: wrong-shape
says: "declares"
evidence: onnx.reference gives another shape
