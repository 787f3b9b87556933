guards: all that a Relu sees in calibration is negative, and it is dropped
grade: firm
backend: python:module=onnxruntime.quantization,method=qdq 1.32.0
symptom: wrong-value
says: "is -2, not 0"
evidence: onnxruntime gives the stored result for the original, and another for what it writes
