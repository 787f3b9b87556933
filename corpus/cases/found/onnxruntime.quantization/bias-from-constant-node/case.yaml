guards: the bias of a Conv is a Constant node
grade: firm
backend: python:module=onnxruntime.quantization,method=qoperator,activations=uint8 1.32.0
symptom: load-error
says: "NoneType"
evidence: it fails on a model that onnxruntime runs
