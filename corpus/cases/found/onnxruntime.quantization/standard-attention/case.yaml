guards: the standard Attention is taken for that of com.microsoft
grade: firm
backend: python:module=onnxruntime.quantization,method=dynamic 1.32.0
symptom: run-error
says: "QAttention"
evidence: onnxruntime refuses what it writes
