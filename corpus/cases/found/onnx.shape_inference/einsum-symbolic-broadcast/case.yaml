guards: a symbolic extent of 1 is broadcast in the ellipsis of Einsum
grade: firm
backend: python:module=onnx.shape_inference 1.24.0
symptom: wrong-shape
says: "declares"
evidence: onnx.reference gives another shape
