guards: an operator whose body depends on types reads an initializer
grade: firm
backend: python:module=onnx.inliner,method=schema 1.24.0
symptom: load-error
says: "Type unknown"
evidence: it fails on a model that onnxruntime runs
