guards: a sequence holds one constant twice, and is stacked
grade: firm
backend: python:module=onnxscript 0.7.2
symptom: load-error
evidence: it fails on a model that onnxruntime runs
