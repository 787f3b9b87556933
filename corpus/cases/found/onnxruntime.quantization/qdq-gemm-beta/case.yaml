guards: a Gemm has a constant bias and a beta
grade: firm
backend: python:module=onnxruntime.quantization,method=qdq 1.32.0
symptom: wrong-value
says: "not 2"
evidence: onnxruntime gives the stored result for the original, and another for what it writes
