guards: a causal Attention has a past, and more new keys than queries
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: onnx.reference gives the stored result
