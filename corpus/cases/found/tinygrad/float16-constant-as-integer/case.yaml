guards: a float16 constant is stored in int32_data
grade: firm
backend: tinygrad 0.14.0
symptom: wrong-value
evidence: onnxruntime and onnx.reference give the stored result
