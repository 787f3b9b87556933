guards: a node on constant strings is folded
grade: firm
backend: python:module=onnxscript 0.7.2
symptom: load-error
evidence: it fails on a model that onnxruntime runs
