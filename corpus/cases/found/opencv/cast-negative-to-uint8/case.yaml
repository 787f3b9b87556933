guards: a negative int32 is cast to uint8
grade: firm
backend: opencv 5.1.0
symptom: wrong-value
evidence: onnxruntime and onnx.reference give the stored result
