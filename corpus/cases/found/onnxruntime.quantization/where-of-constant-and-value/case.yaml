guards: Where chooses between a constant and a quantized value
grade: firm
backend: python:module=onnxruntime.quantization,method=qoperator,activations=uint8 1.32.0
symptom: load-error
says: "unknown initializers"
evidence: it fails on a model that onnxruntime runs
