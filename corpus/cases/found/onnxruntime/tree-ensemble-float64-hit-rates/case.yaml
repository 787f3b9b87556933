guards: a float64 TreeEnsemble has hit rates in float32
grade: firm
backend: ort 1.32.0
symptom: load-error
evidence: onnx.reference gives the stored result
