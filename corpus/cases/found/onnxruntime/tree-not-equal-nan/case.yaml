guards: a NaN meets a BRANCH_NEQ of a tree
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: onnx.reference gives the stored result
