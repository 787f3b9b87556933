guards: the values of Attention are float16, and its queries float32
grade: firm
backend: ort 1.32.0
symptom: load-error
evidence: onnx.reference gives the stored result
