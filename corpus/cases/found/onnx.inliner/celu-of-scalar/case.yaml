guards: Celu has a scalar, and its body gives a vector
grade: firm
backend: python:module=onnx.inliner,method=schema 1.24.0
symptom: load-error
says: "differ in rank"
evidence: the official checker refuses what it writes
