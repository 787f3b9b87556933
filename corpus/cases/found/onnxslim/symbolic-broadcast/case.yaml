guards: a symbolic extent of 1 is broadcast
grade: firm
backend: python:module=onnxslim 0.1.98
symptom: run-error
evidence: it fails on a model that onnxruntime runs
