guards: an AveragePool has dilations
grade: firm
backend: python:module=onnxruntime.quantization,method=qoperator,activations=uint8 1.32.0
symptom: load-error
says: "QLinearAveragePool"
evidence: onnxruntime refuses what it writes
