guards: a Softmax is of float64
grade: firm
backend: python:module=onnxruntime.quantization,method=qdq 1.32.0
symptom: load-error
says: "Only an existing tensor"
evidence: it fails on a model that onnxruntime runs
