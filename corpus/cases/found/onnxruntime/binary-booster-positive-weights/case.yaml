guards: a binary classifier with LOGISTIC has no negative weight
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: onnx.reference gives the stored result
ordinary: true
