guards: a Clip of float64 has its bounds in attributes, before opset 11
grade: firm
backend: python:module=onnx.version_converter 1.24.0
symptom: load-error
says: "min has inconsistent type"
evidence: the official checker refuses what it writes
