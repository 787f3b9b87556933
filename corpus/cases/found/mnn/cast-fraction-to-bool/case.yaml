guards: a float between 0 and 1 is cast to bool
grade: firm
backend: mnn 3.6.1
symptom: wrong-value
evidence: onnxruntime and onnx.reference give the stored result
