guards: the region of a float32 Resize is float16
grade: firm
backend: ort 1.32.0
symptom: load-error
evidence: onnx.reference gives the stored result
