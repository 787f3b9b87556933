guards: a Split reads a DequantizeLinear
grade: firm
backend: python:module=onnxruntime.quantization,method=qdq 1.32.0
symptom: hang
says: "no answer"
evidence: it never returns
