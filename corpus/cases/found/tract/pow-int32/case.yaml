guards: the square of an int32 is past 2^24
grade: firm
backend: tract 0.23.9
symptom: wrong-value
evidence: onnxruntime and onnx.reference give the stored result
