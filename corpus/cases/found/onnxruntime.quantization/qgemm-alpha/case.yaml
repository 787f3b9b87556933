guards: a Gemm has a bias and an alpha, which is applied to both
grade: firm
backend: python:module=onnxruntime.quantization,method=qoperator,activations=uint8 1.32.0
symptom: wrong-value
says: "is 2, not 1"
evidence: onnxruntime gives the stored result for the original, and another for what it writes
