guards: Optional comes before OptionalGetElement
grade: firm
backend: python:module=onnxsim 0.8.1
symptom: run-error
evidence: it fails on a model that onnxruntime runs
