guards: a call leaves an attribute to the default of its function
grade: firm
backend: python:module=onnx.inliner 1.24.0
symptom: wrong-shape
says: "is float32[3,1,2]"
evidence: onnxruntime gives the stored result for the original, and another for what it writes
