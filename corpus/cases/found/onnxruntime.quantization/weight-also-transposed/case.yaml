guards: a weight of MatMul is read by a Transpose too
grade: firm
backend: python:module=onnxruntime.quantization,method=dynamic,per_channel=1 1.32.0
symptom: load-error
says: "AssertionError"
evidence: it fails on a model that onnxruntime runs
