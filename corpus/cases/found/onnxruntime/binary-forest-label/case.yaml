guards: each leaf of a binary classifier votes for both classes
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: onnx.reference gives the stored result
ordinary: true
