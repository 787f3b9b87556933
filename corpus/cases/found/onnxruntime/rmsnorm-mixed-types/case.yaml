guards: RMSNormalization has float32 data and a float16 scale
grade: firm
backend: ort 1.32.0
symptom: load-error
evidence: onnx.reference gives the stored result
