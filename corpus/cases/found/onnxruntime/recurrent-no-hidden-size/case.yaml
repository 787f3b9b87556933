guards: a GRU leaves out its optional hidden_size
grade: firm
backend: ort 1.32.0
symptom: load-error
evidence: onnx.reference gives the stored result
