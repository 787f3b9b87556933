guards: Resize has axes
grade: firm
backend: python:module=onnxslim 0.1.98
symptom: load-error
evidence: it fails on a model that onnxruntime runs
