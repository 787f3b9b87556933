guards: the shape of the queries of LinearAttention is not known at load
grade: firm
backend: ort 1.32.0
symptom: run-error
evidence: onnx.reference gives the stored result
