guards: two BRANCH_EQ of a tree follow each other on one feature, and lead to different leaves
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: onnx.reference gives the stored result
ordinary: true
