guards: the width of the values of Attention is symbolic, and becomes 0
grade: firm
backend: python:module=onnx.shape_inference 1.24.0
symptom: wrong-shape
says: "declares"
evidence: onnx.reference gives another shape
