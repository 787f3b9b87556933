guards: a weight of LSTM has a second reader, which gets it transposed
grade: firm
backend: python:module=onnxruntime.quantization,method=dynamic 1.32.0
symptom: wrong-shape
says: "is float32[1,2,8]"
evidence: onnxruntime gives the stored result for the original, and another for what it writes
