guards: a Softmax is in opset 8
grade: firm
backend: python:module=onnxsim 0.8.1
symptom: load-error
evidence: it fails on a model that onnxruntime runs
