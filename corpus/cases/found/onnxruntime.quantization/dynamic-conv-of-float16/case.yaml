guards: a Conv is of float16
grade: firm
backend: python:module=onnxruntime.quantization,method=dynamic 1.32.0
symptom: load-error
says: "DynamicQuantizeLinear"
evidence: the official checker refuses what it writes
