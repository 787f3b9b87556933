guards: a target of a tree regressor has a base value and gets no vote
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: onnx.reference gives the stored result
