guards: a Loop inserts a tensor of another shape into its sequence
grade: firm
backend: python:module=onnx.shape_inference 1.24.0
symptom: wrong-shape
says: "but it holds"
evidence: onnx.reference gives another shape
